// A diff for a terminal: the kernels that got worse first, and none that is
// identical.

#include "DiffPhrases.h"
#include "Formats.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

static void printDiffHeadline(const KernelDiff &K, StringRef Label,
                              Printer &P) {
  P.put(Label, Ink::Bold).put("  ");
  P.put(transitionText(K, [](auto &Side) { return Side.Arch; }) + "  ");
  P.put(spelling(K.Result)).put("  ");
  P.put(changeCountsText(K.Regressions.size(), K.Improvements.size()),
        K.Regressions.empty() ? Ink::Good : Ink::Bad);
  P.endLine();
}

static std::string figureChangesText(const KernelDiff &K) {
  SmallVector<std::string> Parts;
  auto Add = [&](StringRef Unit,
                 function_ref<std::string(const KernelReport &)> Read) {
    if (Read(*K.Old) != Read(*K.New))
      Parts.push_back(text("{0} {1}", transitionText(K, Read), Unit));
  };
  Add("instructions",
      [](auto &Side) { return figureText(countInstructions(Side)); });
  Add("registers", [](auto &Side) { return figureText(Side.Registers); });
  Add("occupancy", occupancyText);
  Add("bytes of spills",
      [](auto &Side) { return figureText(Side.SpillBytes); });
  Add("bytes of stack", [](auto &Side) { return figureText(Side.StackBytes); });
  Add("bytes of shared memory",
      [](auto &Side) { return figureText(Side.SharedBytes); });
  return llvm::join(Parts, ", ");
}

/// A change on one line, with its culprit.
static void printBriefly(const Change &C, StringRef Tag, Ink Color,
                         Printer &P) {
  if (C.Source)
    P.put(placeText(C.Source) + ": ", Ink::Bold);
  P.put(Tag.str() + ": ", Color).put(C.Message, Ink::Bold);
  P.put(text(" [{0}]", C.What)).endLine();
  if (C.Found && C.HasOwnCause)
    printCause(*C.Cause, P);
}

static void printFindingThatCame(const Change &C, const KernelDiff &K,
                                 const SourceText &Sources, Printer &P) {
  Finding Shown = *C.Found;
  Shown.Message = C.Message;
  if (!C.HasOwnCause) {
    Shown.Cause = *C.Cause;
    // The kernel's heading has shown it.
    Shown.Cause.IRBefore.clear();
    Shown.Experiments.clear();
  }
  printFinding(Shown, *K.New, Sources, P, "regression", Ink::Bad);
}

static void printDifference(const KernelDiff &K, Printer &P) {
  P.row("code", figureChangesText(K));
  P.row("opcodes", opcodeChangesText(K));
  for (const std::string &Sentence : loopChanges(K))
    P.row("loop", Sentence);
  if (K.Time)
    P.row("time", text("{0}, {1}", timesText(K),
                       K.Time->Measured ? "measured" : "estimated"));
  P.row("lines", linesText(K));
  if (K.Cause)
    printCause(*K.Cause, P);
  for (const Experiment &E : K.Experiments)
    printExperiment(E.Proof ? "proof" : "tried", E, P);
}

static void printDiffTotals(const TotalsText &Totals, Printer &P) {
  for (ArrayRef<TableRow> Rows : {Totals.Kernels, Totals.Causes})
    if (Rows.size() > 1) {
      P.gap();
      P.table(Rows, 2);
    }
  P.gap();
  if (!Totals.Sentence.empty())
    P.prose(Totals.Sentence, 2).endLine();
}

static void printKernelDiff(const KernelDiff &K, StringRef Label,
                            const SourceText &Sources, Printer &P) {
  bool Detailed = K.Result == Verdict::Different || !K.Regressions.empty() ||
                  !K.Improvements.empty();
  if (Detailed)
    P.gap();
  printDiffHeadline(K, Label, P);
  if (K.Old && K.New && Detailed)
    printDifference(K, P);
  else if (K.Cause && K.Cause->Where != Stage::Unknown)
    printCause(*K.Cause, P);
  if (!K.NotCompared.empty())
    P.row("remark", "findings were not compared: " + K.NotCompared);

  for (const Change &C : K.Regressions) {
    P.gap();
    if (C.Found)
      printFindingThatCame(C, K, Sources, P);
    else
      printBriefly(C, "regression", Ink::Bad, P);
  }
  for (const Change &C : K.Improvements) {
    P.gap();
    printBriefly(C, improvementTag(C), Ink::Good, P);
  }
  for (const Change &C : K.Price) {
    P.gap();
    printBriefly(C, priceTag(K), Ink::Note, P);
  }
  for (const Change &C : K.NoGain) {
    P.gap();
    printBriefly(C, NoGainTag, Ink::Note, P);
  }
  if (Detailed)
    P.gap();
}

void printDiffText(const ReportDiff &D, Printer &P) {
  SourceText Sources(*D.New);
  KernelLabels Labels = labelKernels(D);
  for (const std::string &Sentence : setupChanges(D))
    P.put("changed: ", Ink::Note).prose(Sentence, 9).endLine();
  P.gap();
  if (!P.options().Summary)
    for (const KernelDiff *K : changedKernels(D))
      printKernelDiff(*K, pairLabel(*K, Labels), Sources, P);
  printDiffTotals(totalsText(D, Labels), P);
  P.put(verdictCountsText(D) + "; ", Ink::Bold);
  P.put(outcomeText(D), D.hasRegression() ? Ink::Bad : Ink::Good).endLine();
}

} // namespace gestell
