// Each source of knowledge overrides the one before it: the launch sites, what
// the input declares, a profile, a launch file, and the options.

#include "UnitLaunches.h"
#include "OtherInputs.h"
#include "Shapes.h"
#include "Signature.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace gestell;
using namespace gestell::driver;

UnitLaunches::UnitLaunches(Unit &U) : Code(U.Source.readForLaunches()), U(U) {
  if (U.In.Form != Format::Cuda)
    return;
  for (const Module &M : U.Modules)
    for (const Kernel &K : M.Binary.Kernels)
      if (const syntax::Kernel *Declared =
              Code ? Code->kernel(K.Name) : nullptr;
          !Declared || (!Declared->IsInternal && Declared->Launches.empty())) {
        Elsewhere[K.Name] = U.Run.Others.launchesOf(K.Name, U.Work, U.Run);
        U.NotLaunched.push_back(K.Name);
      }
}

/// What \p Part is in every one of \p Sites; else nothing. A wrong block would
/// bring false warnings.
template <typename Getter>
static auto agreed(ArrayRef<syntax::Launch> Sites, Getter Part) {
  auto All = llvm::map_to_vector(
      Sites, [&](const syntax::Launch &L) { return std::invoke(Part, L); });
  return !All.empty() && llvm::all_equal(All)
             ? All.front()
             : typename decltype(All)::value_type();
}

static void applySites(ArrayRef<syntax::Launch> Sites, const Kernel &K,
                       Launch &Shape) {
  Shape.DynamicShared =
      agreed(Sites, &syntax::Launch::DynamicShared).value_or(0);
  if (std::optional<Dim3> Block = agreed(Sites, &syntax::Launch::Block);
      Block && isLaunchable(*Block) && !K.RequiredThreads &&
      (!K.MaxThreads ||
       Launch{Block}.threads() <= Launch{K.MaxThreads}.threads()))
    std::tie(Shape.Block, Shape.BlockFrom) =
        std::pair(Block, LaunchSource::Site);
  if (std::optional<Dim3> Grid = agreed(Sites, &syntax::Launch::Grid);
      Grid && isLaunchableGrid(*Grid))
    std::tie(Shape.Grid, Shape.GridFrom) = std::pair(Grid, LaunchSource::Site);
  for (size_t Index = 0; Index != Shape.Arguments.size(); ++Index) {
    KernelArgument &Given = Shape.Arguments[Index];
    std::string Text = agreed(Sites, [&](const syntax::Launch &L) {
      return L.Arguments.size() == Shape.Arguments.size()
                 ? L.Arguments[Index].Value
                 : "";
    });
    if (!Text.empty() && Given.Fields.size() == 1 &&
        Given.Fields.front().Type != Scalar::Pointer)
      if (auto Bytes =
              llvm::expectedToOptional(encodeValue(Text, Given.Fields.front())))
        Given.give(0, *Bytes);
  }
}

Launch UnitLaunches::launchOf(const Kernel &K, const KernelReport &Named,
                              std::vector<std::string> &Remarks) const {
  const syntax::Kernel *Declared = Code ? Code->kernel(K.Name) : nullptr;
  Launch Shape = U.Declared;
  Shape.Arguments = argumentsOf(K, Declared);
  if (U.In.Form == Format::Cuda)
    applySites(Declared && !Declared->Launches.empty()
                   ? Declared->Launches
                   : Elsewhere.lookup(K.Name),
               K, Shape);
  if (auto Known = U.KnownBlocks.find(K.Name); Known != U.KnownBlocks.end())
    std::tie(Shape.Block, Shape.BlockFrom) =
        std::pair(Known->second, LaunchSource::Kernel);
  if (auto Known = U.KnownShared.find(K.Name); Known != U.KnownShared.end())
    Shape.DynamicShared = Known->second;
  if (auto Measured = launchShape(U.Run.Measured, K.Name)) {
    std::tie(Shape.Block, Shape.BlockFrom) =
        std::pair(Measured->Block, LaunchSource::Profile);
    Shape.DynamicShared = Measured->DynamicShared.value_or(Shape.DynamicShared);
  }
  Remarks = U.Run.Overrides.apply(Named, Shape);
  return Shape;
}
