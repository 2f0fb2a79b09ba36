// Reads `kernel<<<grid, block, shared>>>` from the text, which serves clang and
// nvcc alike and costs no compile of the host code. A wrong block would bring
// false warnings, so any launch that is in doubt leaves its kernel's unknown.

#include "../LaunchSites.h"
#include "Constants.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::driver;

std::string LaunchSite::describe() const {
  Dim3 Extents = Block.value_or(Dim3{});
  Dim3 Blocks = Grid.value_or(Dim3{});
  return text("{0} {1} {2} {3}", llvm::iterator_range(Extents),
              DynamicShared.value_or(0), llvm::iterator_range(Blocks),
              llvm::iterator_range(Arguments));
}

static void addSite(LaunchSites &Into, const std::string &Name,
                    const LaunchSite &Site) {
  LaunchSite &Known = Into.try_emplace(Name, Site).first->second;
  if (Known.Block != Site.Block)
    Known.Block.reset();
  if (Known.DynamicShared != Site.DynamicShared)
    Known.DynamicShared.reset();
  if (Known.Grid != Site.Grid)
    Known.Grid.reset();
  if (Known.Arguments.size() != Site.Arguments.size())
    Known.Arguments.clear();
  for (auto [Agreed, Own] : llvm::zip(Known.Arguments, Site.Arguments))
    if (Agreed != Own)
      Agreed.clear();
}

void driver::addLaunchSites(LaunchSites &Into, const LaunchSites &More) {
  for (const auto &[Name, Site] : More)
    addSite(Into, Name, Site);
}

/// Calls \p Visit with the kernel's name and the index of the first argument.
static void forEachLaunch(ArrayRef<StringRef> Code,
                          function_ref<void(StringRef, size_t)> Visit) {
  constexpr size_t MaxTemplateTokens = 256;
  for (size_t At = 1; At + 1 < Code.size(); ++At) {
    if (Code[At] != "<<" || Code[At + 1] != "<")
      continue;
    size_t Name = At - 1;
    for (int Depth = 0; Name && At - Name < MaxTemplateTokens &&
                        (Depth || angleNesting(Code[Name]) < 0);
         --Name)
      Depth += angleNesting(Code[Name]);
    if (isIdentifier(Code[Name]))
      Visit(Code[Name], At + 2);
  }
}

static std::string readArgument(const SourceTokens &Source, size_t Begin,
                                size_t End) {
  if (std::optional<Dim3> Value = evaluateConstant(Source, Begin, End))
    return (*Value)[1] == 1 && (*Value)[2] == 1 ? std::to_string(Value->front())
                                                : "";
  // A literal that is no size: 0.5f, -1, true.
  std::string Text =
      llvm::join(ArrayRef(Source.Code).slice(Begin, End - Begin), "");
  double Real = 0;
  return Text == "true" || Text == "false" ||
                 !StringRef(Text).rtrim("fF").getAsDouble(Real)
             ? Text
             : "";
}

/// \p Open is the bracket before them.
static std::vector<std::string> readCallArguments(const SourceTokens &Source,
                                                  size_t Open) {
  std::vector<std::string> Arguments;
  if (Source.at(Open) != "(" || Source.Partner[Open] == NoIndex)
    return Arguments;
  for (size_t Begin = Open + 1, At = Begin; At <= Source.Partner[Open]; ++At) {
    if (Source.at(At) == "," || At == Source.Partner[Open]) {
      Arguments.push_back(readArgument(Source, Begin, At));
      Begin = At + 1;
    } else if (nestingOf(Source.at(At)) > 0 && Source.Partner[At] != NoIndex) {
      At = Source.Partner[At];
    }
  }
  return Arguments;
}

static LaunchSite readLaunch(const SourceTokens &Source, size_t At) {
  SmallVector<size_t> Starts = {At};
  int Angles = 0;
  for (; Source.at(At) != ">>" || Source.at(At + 1) != ">"; ++At) {
    StringRef Token = Source.at(At);
    // The comma may be that of a template.
    if (Token.empty() || Token == ";" || nestingOf(Token) < 0 ||
        (Token == "," && Angles > 0))
      return {};
    Angles += angleNesting(Token);
    if (Token == ",")
      Starts.push_back(At + 1);
    else if (Source.Partner[At] != NoIndex)
      At = Source.Partner[At];
  }
  Starts.push_back(At + 1);
  auto Argument = [&](size_t Index) {
    return Index + 1 < Starts.size()
               ? evaluateConstant(Source, Starts[Index], Starts[Index + 1] - 1)
               : std::nullopt;
  };

  LaunchSite Site{Argument(1), std::nullopt, Argument(0),
                  readCallArguments(Source, At + 2)};
  if (Site.Grid && !isLaunchableGrid(*Site.Grid))
    Site.Grid.reset();
  if (Site.Block && !isLaunchable(*Site.Block))
    Site.Block.reset();
  if (std::optional<Dim3> Bytes = Argument(2))
    Site.DynamicShared = Bytes->front();
  return Site;
}

LaunchSites driver::findLaunchSites(const SourceTokens &Source) {
  LaunchSites Sites;
  forEachLaunch(Source.Code, [&](StringRef Name, size_t First) {
    if (std::optional<Tokens> Body = Source.Macros.lookup(Name);
        Body && Body->size() == 1)
      Name = Body->front();
    addSite(Sites, Name.str(), readLaunch(Source, First));
  });
  forEachLaunch(Source.InMacros, [&](StringRef Name, size_t) {
    addSite(Sites, Name.str(), {});
  });
  return Sites;
}

bool driver::isLaunchable(ArrayRef<unsigned> Block) {
  uint64_t Threads = 1;
  for (unsigned Extent : Block)
    Threads = llvm::SaturatingMultiply(Threads, uint64_t(Extent));
  return Block.size() <= 3 && Threads && Threads <= 1024 &&
         (Block.size() < 3 || Block[2] <= 64);
}

bool driver::isLaunchableGrid(Dim3 Grid) {
  return !llvm::is_contained(Grid, 0U) && Grid[0] <= INT32_MAX &&
         Grid[1] <= UINT16_MAX && Grid[2] <= UINT16_MAX;
}
