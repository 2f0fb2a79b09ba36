// The report for a terminal: the worst kernel first, and a clean one on a line.

#include "Formats.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {
namespace {

struct KernelGroup {
  SmallVector<const KernelReport *, 1> Variants;
  double TimeShare = 0;
  bool Warns = false;
  double Cost = 0;
};

/// One finding, and the architectures on which it appears.
struct SharedFinding {
  const Finding *Found = nullptr;
  const KernelReport *Kernel = nullptr;
  SmallVector<StringRef> Archs;
  bool Alike = true;
};

class TextView {
public:
  TextView(const Report &R, Printer &P)
      : R(R), P(P), Sources(R), Labels(R),
        SeveralInputs(!llvm::all_equal(
            llvm::map_range(R.Kernels, [](const KernelReport &K) {
              return StringRef(K.Input);
            }))) {}
  void print();

private:
  std::vector<KernelGroup> rankKernels() const;
  void printKernel(const KernelGroup &Group, bool Alone);
  void printFindings(KernelVariants Variants,
                     std::vector<Finding> KernelReport::*List, StringRef Tag);
  void printTotals(ArrayRef<KernelGroup> Groups);

  const Report &R;
  Printer &P;
  SourceText Sources;
  KernelLabels Labels;
  bool SeveralInputs;
};

} // namespace

static bool hasHiddenFindings(const KernelReport &K) {
  return !K.Silenced.empty() || countFindings(K, Severity::Note);
}

std::vector<KernelGroup> TextView::rankKernels() const {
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

void TextView::printFindings(KernelVariants Variants,
                             std::vector<Finding> KernelReport::*List,
                             StringRef Tag) {
  for (const SharedFinding &S : shareFindings(Variants, List)) {
    if (!S.Found->isWarning() && !P.options().Notes &&
        S.Found->What != Kind::Query)
      continue;
    P.gap();
    printFinding(*S.Found, *S.Kernel, Sources, P, Tag);
    if (Variants.size() > 1)
      P.row("on",
            llvm::join(S.Archs, ", ") +
                (S.Alike ? "" : text(" (shown for {0})", S.Archs.front())));
    P.gap();
  }
}

void TextView::printKernel(const KernelGroup &Group, bool Alone) {
  KernelVariants Variants = Group.Variants;
  const KernelReport &First = *Variants.front();
  bool Hidden =
      llvm::any_of(llvm::make_pointee_range(Variants), hasHiddenFindings);
  bool Detailed = Group.Warns || P.options().Summary;
  if (Detailed || (Hidden && P.options().Notes))
    P.gap();
  printHeadline(Variants, Labels[First], P);
  if (Alone && Hidden && !P.options().Notes)
    P.put(" (--notes)", Ink::Faint);
  if (SeveralInputs)
    P.put("  in " + First.Input, Ink::Faint);
  P.endLine();

  if (Detailed && Variants.size() > 1)
    printComparison(Variants, P);
  else if (Detailed)
    printSummary(First, P);
  SmallVector<StringRef> Said;
  for (const KernelReport *K : Variants) {
    printTiming(*K, P);
    printSearch(*K, P);
    if (const std::optional<FixesTogether> &All = K->Together)
      P.row("fixes",
            text(All->Verified ? "all {0} together: {1} (compiled and checked)"
                               : "the {0} do not go together: {1}",
                 All->Fixes, All->Result));
    if (K->Measured)
      for (auto [Index, Sentence] : llvm::enumerate(K->Measured->Summary))
        P.row(Index ? "" : "profile", Sentence);
    for (const std::string &Remark : K->Remarks)
      if (!llvm::is_contained(Said, Remark))
        P.row("remark", Said.emplace_back(Remark));
  }

  printFindings(Variants, &KernelReport::Findings, "");
  if (P.options().Notes)
    printFindings(Variants, &KernelReport::Silenced, "silenced");
  if (Detailed)
    P.gap();
}

void TextView::printTotals(ArrayRef<KernelGroup> Groups) {
  size_t Warnings = 0, Notes = 0, Silenced = 0, Warned = 0, Skipped = 0;
  for (const KernelGroup &Group : Groups) {
    for (const SharedFinding &S :
         shareFindings(Group.Variants, &KernelReport::Findings))
      ++(S.Found->isWarning() ? Warnings : Notes);
    Silenced += shareFindings(Group.Variants, &KernelReport::Silenced).size();
    Warned += Group.Warns;
    Skipped += llvm::any_of(Group.Variants,
                            [](auto *K) { return !K->NotAnalysed.empty(); });
  }
  P.gap();
  P.put(counted(Groups.size(), "kernel") + ": ", Ink::Bold);
  if (Warnings)
    P.put(text("{0} in {1} of them", counted(Warnings, "warning"), Warned),
          Ink::Warning);
  else
    P.put("no warnings", Ink::Good);
  if (Skipped)
    P.put(text(", {0} not analysed", Skipped));
  if (Notes)
    P.put(", " + counted(Notes, "note"));
  if (Silenced)
    P.put(", " + counted(Silenced, "silenced finding"));
  if (Notes + Silenced && !P.options().Notes)
    P.put(" (--notes)", Ink::Faint);
  P.endLine();
}

void TextView::print() {
  std::vector<KernelGroup> Groups = rankKernels();
  for (const KernelGroup &Group : Groups)
    printKernel(Group, Groups.size() == 1);
  printPasses(R, P);
  if (Groups.size() != 1)
    printTotals(Groups);
  for (const InputReport &Input : R.Inputs)
    if (!Input.Failure.empty())
      P.put(Input.Path + ": ", Ink::Bold)
          .put("not analysed: ", Ink::Bad)
          .prose(StringRef(Input.Failure).rtrim(), 2)
          .endLine();
  for (const std::string &Remark : R.Remarks)
    P.put("remark: ", Ink::Note).prose(Remark, 8).endLine();
}

void printText(const Report &R, Printer &P) { TextView(R, P).print(); }

} // namespace gestell
