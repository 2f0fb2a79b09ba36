// query: who made each instruction the operation that it is.

#include "../Tracers.h"

namespace gestell {

static Suspect authorOfInstruction(const TraceContext &T, unsigned Inst) {
  const Instruction &I = T.Facts.instruction(Inst);
  if (I.IsSpill)
    return blamePtxas(reason::IsSpillCode());
  const PtxStatement *S = T.statement(Inst);
  if (!T.Facts.ptx())
    return blameNobody(reason::OnlyBinary());
  if (!S || (I.isMove() && !S->is("mov")))
    return blamePtxas(reason::HasNoPtx(), Confidence::Inferred);
  NodeId Node = T.irNode(Inst);
  if (!Node)
    return blameNobody(T.isWatched() ? reason::NotInLedger()
                                     : reason::UnwatchedCompiler());
  const Shape &Now = T.Log.shape(Node);
  const Event &Made =
      *T.since(Node, "is this operation", [&](const Shape &Was) {
          return T.operation(Was) == T.operation(Now) && Was.Bytes == Now.Bytes;
        }).What;
  // The source has the operation, but a pass may have given it this form.
  if (T.isAsWritten(Made))
    return blameSource(
        reason::OperationAsWritten(T.operation(Node), S->Mnemonic),
        Confidence::Inferred);
  return blamePass(T, Made,
                   reason::MadeInstruction(T.operation(Node), S->Mnemonic));
}

TraceResult traceQuery(const TraceContext &T, const Observation &Seen) {
  return tallyAuthors(T, Seen, authorOfInstruction);
}

} // namespace gestell
