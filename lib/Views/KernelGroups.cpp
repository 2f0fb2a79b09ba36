// Groups a report's kernels and findings for the text view.

#include "KernelGroups.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

static std::vector<KernelGroup> rankKernels(const Report &R) {
  std::vector<KernelGroup> Groups;
  std::map<std::pair<StringRef, StringRef>, size_t> Latest;
  for (const KernelReport &K : R.Kernels) {
    auto [Entry, IsNew] = Latest.try_emplace({K.Input, K.Name}, Groups.size());
    if (IsNew || llvm::any_of(Groups[Entry->second].Variants, [&](auto *Known) {
          return Known->Arch == K.Arch;
        })) {
      Entry->second = Groups.size();
      Groups.emplace_back();
    }
    KernelGroup &Group = Groups[Entry->second];
    Group.Variants.push_back(&K);
    Group.TimeShare = std::max(Group.TimeShare, K.timeShare());
    double Cost = 0;
    for (const Finding &F : K.Findings)
      if (F.isWarning()) {
        Group.Warns = true;
        Cost += F.Cost;
      }
    Group.Cost = std::max(Group.Cost, Cost);
  }
  llvm::stable_sort(Groups, [](const KernelGroup &A, const KernelGroup &B) {
    return std::tie(A.TimeShare, A.Warns, A.Cost) >
           std::tie(B.TimeShare, B.Warns, B.Cost);
  });
  return Groups;
}

/// Folds the findings that several architectures share.
static std::vector<SharedFinding>
shareFindings(KernelVariants Variants,
              std::vector<Finding> KernelReport::*List) {
  std::vector<SharedFinding> Shared;
  std::map<std::tuple<Kind, Severity, StringRef, unsigned, StringRef>,
           SmallVector<size_t, 1>>
      Similar;
  for (const KernelReport *K : Variants)
    for (const Finding &F : K->*List) {
      if (List == &KernelReport::Findings && isPartOfAnother(F, *K))
        continue;
      auto &Candidates = Similar[{F.What, F.Level, F.Source.File, F.Source.Line,
                                  culpritName(F.Cause)}];
      auto *Twin = llvm::find_if(Candidates, [&](size_t Index) {
        return Shared[Index].Archs.back() != K->Arch;
      });
      if (Twin == Candidates.end()) {
        Candidates.push_back(Shared.size());
        Shared.push_back({&F, K, {K->Arch}});
        continue;
      }
      SharedFinding &Known = Shared[*Twin];
      Known.Archs.push_back(K->Arch);
      Known.Alike &= Known.Found->Message == F.Message &&
                     Known.Found->Cause.Sure == F.Cause.Sure &&
                     fixText(Known.Found->Remedy) == fixText(F.Remedy);
    }
  std::stable_partition(Shared.begin(), Shared.end(),
                        [](const auto &S) { return S.Found->isWarning(); });
  return Shared;
}

std::vector<KernelGroup> groupKernels(const Report &R) {
  std::vector<KernelGroup> Groups = rankKernels(R);
  for (KernelGroup &Group : Groups) {
    Group.Findings = shareFindings(Group.Variants, &KernelReport::Findings);
    Group.Silenced = shareFindings(Group.Variants, &KernelReport::Silenced);
  }
  return Groups;
}

/// Equal for one fault of one template. With no line to go by, the words tell.
static std::string identityOf(const SharedFinding &S) {
  const Finding &F = *S.Found;
  std::string Place = F.Source ? placeText(F.Source) : F.Message;
  if (!F.Source)
    llvm::erase_if(Place, [](char C) { return llvm::isHexDigit(C); });
  return text("{0}\n{1}\n{2}\n{3}\n{4}\n{5}", baseName(*S.Kernel),
              spelling(F.What), spelling(F.Level), culpritName(F.Cause), Place,
              llvm::join(S.Archs, " "));
}

void foldInstances(llvm::MutableArrayRef<KernelGroup> Groups) {
  llvm::StringMap<SmallVector<SharedFinding *, 1>> Spoken;
  for (KernelGroup &Group : Groups)
    for (SharedFinding &S : Group.Findings) {
      // What was measured or asked for belongs to one kernel.
      if (S.Found->Measured || S.Found->Timed || S.Found->What == Kind::Query ||
          !StringRef(qualifiedName(*S.Kernel)).ends_with(">"))
        continue;
      auto &Earlier = Spoken[identityOf(S)];
      auto *Twin = llvm::find_if(Earlier, [&](const SharedFinding *Other) {
        return Other->Kernel->Name != S.Kernel->Name &&
               (Other->Instances.empty() ||
                Other->Instances.back() != S.Kernel);
      });
      S.IsFolded = Twin != Earlier.end();
      if (S.IsFolded)
        (*Twin)->Instances.push_back(S.Kernel);
      else
        Earlier.push_back(&S);
    }
}

} // namespace gestell
