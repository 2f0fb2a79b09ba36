// A diff as a comment for a pull request.

#include "DiffPhrases.h"
#include "Formats.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

/// GitHub refuses a comment of more than 65,536 characters.
constexpr size_t MostTableBytes = 20000, MostDetailBytes = 36000;

/// Prose that can start no markup, HTML, link or mention.
static std::string escapeProse(StringRef Text) {
  std::string Result, Shown = printable(Text);
  for (auto [At, C] : llvm::enumerate(Shown)) {
    if (C == '<' || C == '>' || C == '&') {
      Result += C == '<' ? "&lt;" : C == '>' ? "&gt;" : "&amp;";
      continue;
    }
    bool InWord = C == '_' && At != 0 && llvm::isAlnum(Shown[At - 1]) &&
                  llvm::isAlnum(Shown[At + 1]);
    if (!InWord && StringRef("\\`*_[]|~$#@").contains(C))
      Result += '\\';
    Result += C;
    // GitHub finds mentions after it has read the escapes.
    if (C == '@' || C == '#')
      Result += "&#8203;";
  }
  return Result;
}

/// Code between more backticks than it holds in a row.
static std::string codeSpan(StringRef Text) {
  std::string Shown = printable(Text), Fence = "`";
  while (StringRef(Shown).contains(Fence))
    Fence += '`';
  return Fence.size() == 1 ? Fence + Shown + Fence
                           : text("{0} {1} {0}", Fence, Shown);
}

/// A table is cut at each bar before its code is read.
static std::string codeCell(StringRef Text) {
  return llvm::join(llvm::split(codeSpan(Text), '|'), "\\|");
}

/// The first column holds names.
static void printTable(ArrayRef<TableRow> Rows, raw_ostream &OS) {
  if (Rows.size() < 2)
    return;
  OS << "\n| " << llvm::join(Rows.front(), " | ") << " |\n|---|";
  for (size_t Column = 1; Column != Rows.front().size(); ++Column)
    OS << "--:|";
  for (const TableRow &Row : Rows.drop_front()) {
    OS << "\n| " << codeCell(Row.front()) << " |";
    for (const std::string &Cell : llvm::drop_begin(Row))
      OS << ' ' << escapeProse(Cell) << " |";
  }
  OS << '\n';
}

static std::string tableRow(const KernelDiff &K, StringRef Label) {
  std::string Counts =
      changeCountsText(K.Regressions.size(), K.Improvements.size());
  std::vector<std::string> Cells = {
      codeCell(Label),
      escapeProse(transitionText(K, [](auto &Side) { return Side.Arch; })),
      Counts.empty() ? spelling(K.Result).str()
                     : text("{0}: {1}{2}{1}", spelling(K.Result),
                            K.Regressions.empty() ? "" : "**", Counts),
      transitionText(K, [](auto &Side) { return figureText(Side.Registers); }),
      transitionText(K, occupancyText),
      transitionText(K, [](auto &Side) { return figureText(Side.SpillBytes); }),
      transitionText(
          K, [](auto &Side) { return figureText(countInstructions(Side)); }),
      timesText(K),
      K.Cause ? escapeProse(culpritName(*K.Cause)) : ""};
  return "| " + llvm::join(Cells, " | ") + " |\n";
}

static std::string changeItem(const Change &C, StringRef Tag, bool WithFix) {
  std::string Item =
      text("- {1}{2}, {0}: {3}\n", Tag, codeSpan(C.What),
           C.Source ? " at " + codeSpan(placeText(C.Source)) : "",
           escapeProse(C.Message));
  auto Add = [&](StringRef Label, StringRef Text) {
    if (!Text.empty())
      Item += text("  - {0}: {1}\n", Label, escapeProse(Text));
  };
  if (C.Cause)
    Add("Cause", causeText(*C.Cause));
  if (!C.Found || !WithFix)
    return Item;
  for (const Experiment &E : C.Found->Experiments)
    if (E.Proof && C.HasOwnCause)
      Add("Proof", experimentText(E));
  Add("Fix", fixText(C.Found->Remedy));
  Add("Caveat", C.Found->Remedy.Caveat);
  if (C.Found->Timed)
    Add("Timed", C.Found->Timed->Summary);
  return Item;
}

static std::string kernelSection(const KernelDiff &K, StringRef Label) {
  std::string Items;
  for (const Change &C : K.Regressions)
    Items += changeItem(C, "**regression**", /*WithFix=*/true);
  for (const Change &C : K.Improvements)
    Items += changeItem(C, improvementTag(C),
                        /*WithFix=*/false);
  for (const Change &C : K.Price)
    Items += changeItem(C, priceTag(K), /*WithFix=*/false);
  for (const Change &C : K.NoGain)
    Items += changeItem(C, NoGainTag, /*WithFix=*/false);
  if (!K.NotCompared.empty())
    Items +=
        "- Findings were not compared: " + escapeProse(K.NotCompared) + "\n";
  if (Items.empty())
    return {};
  for (const Experiment &E : K.Experiments)
    if (E.Proof)
      Items += "- Proof: " + escapeProse(experimentText(E)) + "\n";
  if (!K.Lines.empty())
    Items += "- Time by line: " + escapeProse(linesText(K)) + "\n";
  for (const std::string &Sentence : loopChanges(K))
    Items += "- Loop at " + escapeProse(Sentence) + "\n";
  if (!K.Opcodes.empty())
    Items += "- Opcodes: " + escapeProse(opcodeChangesText(K)) + "\n";
  return text("\n#### {0} on {1}\n\n{2}", codeSpan(Label),
              escapeProse(K.either().Arch), Items);
}

void printDiffMarkdown(const ReportDiff &D, const ViewOptions &Options,
                       raw_ostream &OS) {
  OS << "### Gestell: " << outcomeText(D) << "\n\n"
     << verdictCountsText(D) << ".\n";
  for (const std::string &Sentence : setupChanges(D))
    OS << "\nChanged: " << escapeProse(Sentence) << "\n";
  std::vector<const KernelDiff *> Changed = changedKernels(D);
  KernelLabels Labels = labelKernels(D);
  if (TotalsText Totals = totalsText(D, Labels); !Totals.Sentence.empty()) {
    OS << '\n' << Totals.Sentence << ".\n";
    printTable(Totals.Kernels, OS);
    printTable(Totals.Causes, OS);
  }
  if (Changed.empty() || Options.Summary)
    return;

  auto PrintWithin = [&](size_t Room, auto Describe) {
    size_t LeftOut = 0;
    for (const KernelDiff *K : Changed) {
      std::string Part = Describe(*K, pairLabel(*K, Labels));
      if (LeftOut || Part.size() > Room) {
        LeftOut += !Part.empty();
        continue;
      }
      OS << Part;
      Room -= Part.size();
    }
    if (LeftOut)
      OS << "\n"
         << counted(LeftOut, "more kernel")
         << " would not fit in a comment; `--format=text` has them all.\n";
  };
  OS << "\n| kernel | target | verdict | registers | occupancy | spill bytes | "
        "instructions | time | cause "
        "|\n|---|---|---|--:|--:|--:|--:|--:|---|\n";
  PrintWithin(MostTableBytes, tableRow);
  PrintWithin(MostDetailBytes, kernelSection);
}

} // namespace gestell
