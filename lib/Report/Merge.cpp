// Joins the reports of several translation units or architectures.

#include "gestell/Report/Places.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

static void addOnce(std::vector<std::string> &Into, std::string Sentence) {
  if (!llvm::is_contained(Into, Sentence))
    Into.push_back(std::move(Sentence));
}

static void mergeToolchains(Report &Into, const Report &Other) {
  for (const auto &[Tool, Versions] : Other.Toolchain) {
    std::string &Known = Into.Toolchain[Tool];
    for (StringRef Version : llvm::split(Versions, ", "))
      if (!llvm::is_contained(llvm::split(Known, ", "), Version))
        Known += (Known.empty() ? "" : ", ") + Version.str();
  }
}

static void renameFile(Report &R, const std::string &From,
                       const std::string &To) {
  auto Rename = [&](std::string &Path) {
    if (Path == From)
      Path = To;
  };
  for (InputReport &Input : R.Inputs)
    Rename(Input.Path);
  for (KernelReport &K : R.Kernels) {
    Rename(K.Input);
    forEachPlace(K, [&](SourceLine &Place) { Rename(Place.File); });
  }
}

/// Reports made in different folders can give one path to different files. The
/// later file gets a number, so that no view quotes the wrong text.
static void mergeSources(Report &Into, Report &Other) {
  llvm::StringMap<size_t> Known;
  for (auto [Index, File] : llvm::enumerate(Into.Sources))
    Known.try_emplace(File.Path, Index);
  for (SourceFile &File : Other.Sources) {
    std::string Path = File.Path;
    for (unsigned Copy = 2;
         Known.contains(Path) && Into.Sources[Known[Path]].Text != File.Text;
         ++Copy)
      Path = text("{0} ({1})", File.Path, Copy);
    if (Path != File.Path) {
      renameFile(Other, File.Path, Path);
      addOnce(Into.Remarks,
              text("The merged reports hold different files named {0}; one is "
                   "shown as {1}.",
                   File.Path, Path));
    }
    if (Known.try_emplace(Path, Into.Sources.size()).second)
      Into.Sources.push_back({Path, std::move(File.Text), File.Sha256});
  }
}

static void mergeInputs(Report &Into, Report &Other) {
  auto Identity = [](const InputReport &I) {
    return std::tie(I.Path, I.Compiler, I.Flags, I.PtxasFlags, I.Failure);
  };
  for (InputReport &Input : Other.Inputs)
    if (llvm::none_of(Into.Inputs, [&](const InputReport &Known) {
          return Identity(Known) == Identity(Input);
        }))
      Into.Inputs.push_back(std::move(Input));
}

/// The same code from the same input, analysed for the same launch, is listed
/// once.
static void mergeKernels(Report &Into, Report &Other) {
  auto Identity = [](const KernelReport &K) {
    return std::tie(K.Arch, K.Input, K.CodeSha256, K.Block, K.DynamicShared);
  };
  llvm::StringMap<SmallVector<size_t, 2>> ByName;
  for (auto [Index, K] : llvm::enumerate(Other.Kernels))
    ByName[K.Name].push_back(Index);
  std::vector<bool> Repeated(Other.Kernels.size());
  for (KernelReport &Known : Into.Kernels)
    for (size_t Index : ByName.lookup(Known.Name)) {
      KernelReport &K = Other.Kernels[Index];
      if (Repeated[Index] || Identity(Known) != Identity(K))
        continue;
      Repeated[Index] = true;
      if ((K.Measured && !Known.Measured) ||
          (K.Timed && !Known.Timed && !Known.Measured))
        std::swap(Known, K);
    }
  for (auto [Index, K] : llvm::enumerate(Other.Kernels))
    if (!Repeated[Index])
      Into.Kernels.push_back(std::move(K));
}

void mergeReports(Report &Into, Report Other) {
  mergeToolchains(Into, Other);
  for (std::string &Remark : Other.Remarks)
    addOnce(Into.Remarks, std::move(Remark));
  mergeSources(Into, Other);
  mergeInputs(Into, Other);
  mergeKernels(Into, Other);
}

} // namespace gestell
