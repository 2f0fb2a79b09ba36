// The report for a terminal: the worst kernel first, and clean ones on a line.

#include "KernelGroups.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {
namespace {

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
  bool isShown(const SharedFinding &S) const;
  bool hasOwnWords(const KernelGroup &Group) const;
  std::string namesText(KernelVariants Kernels) const;
  void printKernel(const KernelGroup &Group, bool Alone);
  void printFindings(const KernelGroup &Group, ArrayRef<SharedFinding> List,
                     StringRef Tag);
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

bool TextView::isShown(const SharedFinding &S) const {
  return !S.IsFolded && (S.Found->isWarning() || P.options().Notes ||
                         S.Found->What == Kind::Query);
}

/// Whether there is more to say of it than its name.
bool TextView::hasOwnWords(const KernelGroup &Group) const {
  return P.options().Summary ||
         (P.options().Notes && !Group.Silenced.empty()) ||
         llvm::any_of(Group.Findings, [&](auto &S) { return isShown(S); }) ||
         llvm::any_of(Group.Variants, [](const KernelReport *K) {
           return K->Timed || K->Measured || !K->Remarks.empty() ||
                  !K->NotAnalysed.empty() ||
                  (K->Search && !K->Search->Failures.empty());
         });
}

/// "a, b, c and 4 more".
std::string TextView::namesText(KernelVariants Kernels) const {
  constexpr size_t MostNames = 3, MostLetters = 60;
  std::string Names;
  for (size_t Count = 0;
       Count != MostNames && !Kernels.empty() && Names.size() < MostLetters;
       ++Count)
    Names += (Count ? ", " : "") + Labels[*Kernels.consume_front()];
  return Kernels.empty()
             ? Names
             : text("{0} and {1} more (--summary)", Names, Kernels.size());
}

void TextView::printFindings(const KernelGroup &Group,
                             ArrayRef<SharedFinding> List, StringRef Tag) {
  for (const SharedFinding &S : List) {
    if (!isShown(S))
      continue;
    P.gap();
    printFinding(*S.Found, *S.Kernel, Sources, P, Tag);
    if (Group.Variants.size() > 1)
      P.row("on",
            llvm::join(S.Archs, ", ") +
                (S.Alike ? "" : text(" (shown for {0})", S.Archs.front())));
    if (!S.Instances.empty())
      P.row("in",
            text("{0} too: {1}", counted(S.Instances.size(), "other instance"),
                 namesText(S.Instances)));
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

  if (Detailed && Variants.size() > 1) {
    printComparison(Variants, P);
  } else if (Detailed) {
    WholeKernel Hold(First);
    printSummary(First, P);
  }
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

  printFindings(Group, Group.Findings, "");
  if (P.options().Notes)
    printFindings(Group, Group.Silenced, "silenced");
  if (Detailed)
    P.gap();
}

void TextView::printTotals(ArrayRef<KernelGroup> Groups) {
  size_t Warnings = 0, Notes = 0, Silenced = 0, Warned = 0, Skipped = 0;
  for (const KernelGroup &Group : Groups) {
    for (const SharedFinding &S : Group.Findings)
      ++(S.Found->isWarning() ? Warnings : Notes);
    Silenced += Group.Silenced.size();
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
  std::vector<KernelGroup> Groups = groupKernels(R);
  if (!P.options().Summary)
    foldInstances(Groups);
  SmallVector<const KernelReport *> Clean;
  for (const KernelGroup &Group : Groups)
    if (!Group.Warns && !hasOwnWords(Group))
      Clean.push_back(Group.Variants.front());
  constexpr size_t MostCleanLines = 4;
  bool FoldsClean = Clean.size() > MostCleanLines;
  for (const KernelGroup &Group : Groups)
    if (hasOwnWords(Group) || (!Group.Warns && !FoldsClean))
      printKernel(Group, Groups.size() == 1);
  if (FoldsClean)
    P.put(text("{0} kernels with no warnings: ", Clean.size()), Ink::Good)
        .put(namesText(Clean))
        .endLine();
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
