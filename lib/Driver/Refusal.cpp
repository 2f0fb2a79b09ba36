// Traces a line of PTX that ptxas refuses back to its source and its pass.

#include "FrontEnds.h"
#include "gestell/Provenance/LedgerText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace gestell;
using namespace gestell::driver;

/// The statement on \p Line, or the first to name the variable declared there.
static const PtxStatement *statementBehind(const PtxModule &Ptx,
                                           unsigned Line) {
  if (const PtxStatement *Own = Ptx.statementAt(Line))
    return Own;
  StringRef Declared = Ptx.line(Line).take_until(
      [](char C) { return C == '=' || C == '[' || C == ';'; });
  StringRef Name = Declared.rtrim().rsplit(' ').second;
  for (const PtxStatement &S : Ptx.Statements)
    if (!Name.empty() && llvm::any_of(S.Operands, [&](StringRef Operand) {
          return Operand.trim("[]").split('+').first == Name;
        }))
      return &S;
  return nullptr;
}

static bool assemblesWithout(const Unit &U, const Recipe &Made,
                             StringRef Pass) {
  Words Args = Made.CompileFlags;
  llvm::append_values(Args, "-gestell-skip=" + Pass.str(), Made.InputIR);
  std::optional<ProcessResult> Ran =
      llvm::expectedToOptional(U.Tools.runChecked(Tool::Compile, Args));
  return Ran && llvm::expectedToOptional(U.Tools.assemble(
                    splitAnnotatedPtx(Ran->Out).first, Made.PtxasFlags));
}

/// An early pass may only have prepared the way, so the latest is tried first.
static std::string originOf(const Unit &U, const Module &M, NodeId Machine) {
  const Ledger &History = *M.History;
  const Place &At = History.Places[History.Nodes[Machine].Where];
  std::string Text = At.Line ? text("It stands for {0}:{1}. ",
                                    History.string(At.File), At.Line)
                             : "";
  SmallVector<StringRef, 8> Passes = History.passes(Machine);
  if (!M.Made.InputIR.empty())
    for (StringRef Pass : llvm::reverse(Passes))
      if (assemblesWithout(U, M.Made, Pass))
        return Text +
               text("Without the pass {0}, ptxas accepts the code.", Pass);
  return Text + text("These passes made or changed it: {0}.",
                     llvm::join(Passes, ", "));
}

std::string driver::explainRefusal(StringRef Said, const Unit &U,
                                   const Module &M) {
  SmallVector<StringRef, 3> Match;
  unsigned Line = 0;
  if (!M.Ptx ||
      !llvm::Regex(", line ([0-9]+); (error|fatal)").match(Said, &Match) ||
      Match[1].getAsInteger(10, Line))
    return "";
  constexpr size_t Longest = 160;
  std::string Text =
      text("Line {0} of the PTX is: {1}", Line,
           M.Ptx->line(Line).split("//").first.trim().take_front(Longest));
  const PtxStatement *S = statementBehind(*M.Ptx, Line);
  if (!S)
    return Text;
  if (M.History && S->Node && *S->Node && *S->Node < M.History->Nodes.size())
    return Text + "\n" + originOf(U, M, *S->Node);
  if (auto File = M.Ptx->Files.find(S->Location.File);
      File != M.Ptx->Files.end() && S->Location.Line)
    Text += text("\nIt stands for {0}:{1}.", File->second, S->Location.Line);
  return Text;
}
