// One of the two compiles that a diff compares, and the options that it gets.

#include "Side.h"
#include "llvm/Support/StringSaver.h"

namespace cl = llvm::cl;

namespace gestell {

static ArrayRef<const char *> beforeDashes(ArrayRef<const char *> Words) {
  return Words.take_until([](StringRef Word) { return Word == "--"; });
}

/// Parses each of \p Parts in turn as one command line.
static Expected<DriverOptions>
parseTogether(DriverFlags &Flags, ArrayRef<ArrayRef<const char *>> Parts) {
  SmallVector<const char *> Words;
  for (ArrayRef<const char *> Part : Parts)
    llvm::append_range(Words, beforeDashes(Part));
  Words.push_back("--");
  for (ArrayRef<const char *> Part : Parts)
    llvm::append_range(Words, Part.drop_front(std::min(
                                  Part.size(), beforeDashes(Part).size() + 1)));
  if (Error E = Flags.parse(static_cast<int>(Words.size()), Words.data(), ""))
    return E;
  return Flags.driverOptions();
}

Error Side::configure(DriverFlags &Flags, ArrayRef<const char *> Shared,
                      ArrayRef<std::string> Own) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  std::vector<SmallVector<const char *>> Words(Own.size());
  SmallVector<ArrayRef<const char *>> Parts = {Shared.take_front()};
  for (auto [Text, Split] : llvm::zip(Own, Words)) {
    cl::TokenizeGNUCommandLine(Text, Saver, Split);
    if (!Split.empty() && !StringRef(Split.front()).starts_with("-"))
      return failure("--old and --new take options, such as --new=--arch=sm_80 "
                     "or --new='-- -O2', and '{0}' is none",
                     Text);
    Parts.push_back(Split);
  }
  DriverOptions Alone;
  if (Error E = parseTogether(Flags, Parts).moveInto(Alone))
    return E;
  Parts.front() = Shared;
  if (Error E = parseTogether(Flags, Parts).takeError())
    return E;
  if (Error E =
          Flags.applySettings(Flags.settingsFileFor(Input), /*ForLower=*/false))
    return E;
  if (Error E = Flags.driverOptions().moveInto(Options))
    return E;
  // A repeated --arch adds targets, but a side's own replace the shared ones.
  if (!Alone.Archs.empty())
    Options.Archs = Alone.Archs;
  Tools = Flags.toolchainOptions();
  return Error::success();
}

void Side::follow(const Report &Other) {
  if (Other.Kernels.empty() || !Options.BuildDir.empty())
    return;
  if (Options.Archs.empty())
    for (const KernelReport &K : Other.Kernels)
      if (!llvm::is_contained(Options.Archs, K.Arch))
        Options.Archs.push_back(K.Arch);
  const KernelReport &First = Other.Kernels.front();
  if (Options.Block.empty() &&
      llvm::all_of(Other.Kernels, [&](const KernelReport &K) {
        return K.blockSource() == LaunchSource::Option &&
               K.Block == First.Block;
      }))
    Options.Block = First.Block;
}

Expected<Report> Side::run() const {
  Expected<Report> R = analyze(Input, Options, Toolchain(Tools));
  if (!R)
    return R;
  // Its kernels would pass for removed, or for added.
  for (const InputReport &In : R->Inputs)
    if (!In.Failure.empty())
      return failure("{0} is incomplete, because {1} was not analysed: {2}",
                     Input, In.Path, In.Failure);
  return R;
}

} // namespace gestell
