// What passes did, for a terminal: to one instruction, and to a whole function.

#include "Formats.h"
#include "gestell/Compare/Subsequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace gestell {

void printHistory(const KernelReport &K, uint32_t Offset, Printer &P) {
  const InstructionReport *I = instructionAt(K, Offset);
  if (!I)
    return;
  std::vector<std::string> Steps;
  for (std::optional<unsigned> At = I->History; At;
       At = K.Steps[*At].Previous) {
    const HistoryStep &S = K.Steps[*At];
    Steps.push_back(S.Phase == "input"
                        ? "in the input"
                        : text("{0}: {1}{2}", S.Pass, S.Verb,
                               S.Detail.empty() ? "" : " (" + S.Detail + ")"));
  }
  Steps.erase(llvm::unique(Steps), Steps.end());
  for (auto [Index, Step] : llvm::enumerate(llvm::reverse(Steps)))
    P.row(Index ? "" : "history", Step);
  auto Show = [&](StringRef Label, ArrayRef<StageLine> Lines,
                  std::optional<unsigned> Number) {
    for (const StageLine &Line : Lines)
      if (Line.Number == Number)
        P.label(Label).put(StringRef(Line.Text).trim()).endLine();
  };
  Show("IR", K.IR, I->IRLine);
  Show("PTX", K.Ptx, I->PtxLine);
  P.label("SASS").put(text("{0:x4}  {1}", I->Offset, I->Text)).endLine();
}

namespace {
struct ChangedLine {
  /// '-', '+' or a space.
  char Sign;
  StringRef Text;
};
} // namespace

static std::vector<ChangedLine> changedLines(StringRef Before,
                                             StringRef After) {
  std::vector<StringRef> Old = splitLines(Before), New = splitLines(After);
  Symbols Numbers;
  auto Numbered = [&](ArrayRef<StringRef> Lines) {
    return llvm::map_to_vector(Lines,
                               [&](StringRef Line) { return Numbers[Line]; });
  };
  std::vector<unsigned> Partners =
      commonSubsequence(Numbered(Old), Numbered(New));
  std::vector<ChangedLine> Lines;
  size_t Next = 0;
  auto AddNewUpTo = [&](size_t End) {
    for (; Next < End; ++Next)
      Lines.push_back({'+', New[Next]});
  };
  for (auto [Line, Partner] : llvm::zip_equal(Old, Partners)) {
    if (Partner != NoIndex) {
      AddNewUpTo(Partner);
      ++Next;
    }
    Lines.push_back({Partner == NoIndex ? '-' : ' ', Line});
  }
  AddNewUpTo(New.size());
  return Lines;
}

void printRunIR(const Origin &Cause, Printer &P) {
  if (Cause.IRBefore.empty())
    return;
  bool Idle = Cause.IRBefore == Cause.IRAfter;
  P.row("IR", text(Idle ? "as {0} left it, with no change"
                        : "before (-) and after (+) {0}",
                   Cause.Pass));
  constexpr size_t Context = 2;
  std::vector<ChangedLine> Lines = changedLines(Cause.IRBefore, Cause.IRAfter);
  bool Skipping = false;
  for (auto [Index, Line] : llvm::enumerate(Lines)) {
    bool IsNear =
        Idle ||
        llvm::any_of(ArrayRef(Lines)
                         .drop_front(Index - std::min(Index, Context))
                         .take_front(std::min(Index, Context) + 1 + Context),
                     [](const ChangedLine &L) { return L.Sign != ' '; });
    if (IsNear)
      P.verbatim(text("{0} {1}", Line.Sign, Line.Text),
                 Line.Sign == '+'   ? Ink::Good
                 : Line.Sign == '-' ? Ink::Bad
                                    : Ink::Faint);
    else if (!Skipping)
      P.verbatim("  ...", Ink::Faint);
    Skipping = !IsNear;
  }
}

} // namespace gestell
