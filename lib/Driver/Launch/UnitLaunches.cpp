// Each source of knowledge overrides the one before it: the launch sites, what
// the input declares, a profile, a launch file, and the options.

#include "UnitLaunches.h"
#include "gestell/Report/Names.h"

using namespace gestell;
using namespace gestell::driver;

UnitLaunches::UnitLaunches(const Unit &U)
    : U(U),
      Source(U.In.Form == Format::Cuda ? SourceTokens(U.In) : SourceTokens()),
      Declared(Source), Own(findLaunchSites(Source)) {}

void UnitLaunches::applySite(const Kernel &K, StringRef Name,
                             Launch &Shape) const {
  bool IsInternal = StringRef(K.Name).starts_with("_ZL") ||
                    StringRef(K.Name).contains("_GLOBAL__N");
  const LaunchSites &Sites =
      IsInternal || Own.count(Name.str()) ? Own : U.Run.Launches;
  auto Found = Sites.find(Name.str());
  if (Found == Sites.end())
    return;
  const LaunchSite &Site = Found->second;
  Shape.DynamicShared = Site.DynamicShared.value_or(0);
  if (Site.Block && !K.RequiredThreads &&
      (!K.MaxThreads ||
       Launch{Site.Block}.threads() <= Launch{K.MaxThreads}.threads()))
    std::tie(Shape.Block, Shape.BlockFrom) =
        std::pair(Site.Block, LaunchSource::Site);
  if (Site.Grid)
    std::tie(Shape.Grid, Shape.GridFrom) =
        std::pair(Site.Grid, LaunchSource::Site);
  if (Site.Arguments.size() != Shape.Arguments.size())
    return;
  for (auto [Text, Given] : llvm::zip_equal(Site.Arguments, Shape.Arguments))
    if (!Text.empty() && Given.Fields.size() == 1 &&
        Given.Fields.front().Type != Scalar::Pointer)
      if (auto Bytes =
              llvm::expectedToOptional(encodeValue(Text, Given.Fields.front())))
        Given.give(0, *Bytes);
}

Launch UnitLaunches::launchOf(const Kernel &K, const KernelReport &Named,
                              std::vector<std::string> &Remarks) const {
  std::string Name = baseName(Named);
  Launch Shape = U.Declared;
  Shape.Arguments.resize(K.Parameters.size());
  for (auto [Given, P, Fields] : llvm::zip_equal(Shape.Arguments, K.Parameters,
                                                 Declared.fieldsOf(K, Name))) {
    Given.Bytes.resize(P.Size);
    Given.Fields = Fields;
  }
  if (!Shape.Block)
    applySite(K, Name, Shape);
  if (auto Known = U.KnownBlocks.find(K.Name); Known != U.KnownBlocks.end())
    std::tie(Shape.Block, Shape.BlockFrom) =
        std::pair(Known->second, LaunchSource::Kernel);
  if (auto Measured = launchShape(U.Run.Measured, K.Name)) {
    std::tie(Shape.Block, Shape.BlockFrom) =
        std::pair(Measured->Block, LaunchSource::Profile);
    Shape.DynamicShared = Measured->DynamicShared.value_or(Shape.DynamicShared);
  }
  Remarks = U.Run.Overrides.apply(Named, Shape);
  return Shape;
}
