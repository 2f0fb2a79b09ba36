// redundant-move: who needs each of the moves.

#include "../Tracers.h"

namespace gestell {

static Suspect authorOfMove(const TraceContext &T, unsigned Inst) {
  const PtxStatement *S = T.statement(Inst);
  if (!S)
    return blameNobody(reason::OnlyBinary());
  if (!S->is("mov"))
    return blamePtxas(reason::PtxasMoves());
  NodeId N = T.irNode(Inst);
  if (!N)
    return blameNobody(reason::UnwatchedCompiler());
  // A pass that gives a loop another form makes phis too, for the same values.
  if (HistoryEntry Made = T.firstOfItsKind(N); T.operation(N) == "phi" &&
                                               !T.isAsWritten(*Made.What) &&
                                               !T.shapesBefore(Made).empty())
    return blamePass(T, *Made.What, reason::CarriesValues());
  return blameSource(reason::SourceMoves(), Confidence::Inferred);
}

TraceResult traceRedundantMove(const TraceContext &T, const Observation &Seen) {
  return T.Facts.ptx() ? tallyAuthors(T, Seen, authorOfMove) : TraceResult();
}

} // namespace gestell
