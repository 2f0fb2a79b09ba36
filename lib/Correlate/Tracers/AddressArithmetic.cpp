// address-arithmetic: who put each instruction of it where it is.

#include "../Tracers.h"

namespace gestell {

static Suspect authorOfArithmetic(const TraceContext &T, unsigned Inst) {
  const PtxStatement *S = T.statement(Inst);
  if (S && T.Facts.loopOf(Inst) != NoIndex &&
      T.flowOf(*S).loopOf(T.Facts.ptx()->indexOf(*S)) == NoIndex)
    return blamePtxas(reason::PtxasRecomputes());
  NodeId N = T.machineNode(Inst);
  if (!N)
    return blameNobody(reason::UnwatchedCompiler());
  if (const Event *Moved = T.movement(N, {Detail::IntoLoop}))
    return blamePass(T, *Moved, reason::MovedIntoLoop(T.place(Moved->Loop)));
  // A multiplication that became a shift is still the source's. Arithmetic is a
  // pass's own if that built it for a loop, or from no instruction at all.
  HistoryEntry Made = T.firstOfItsKind(T.Log.irNode(N));
  if (!T.isAsWritten(*Made.What) && !unrolls(T.Log.pass(*Made.What)) &&
      (Made.What->Loop || T.Log.phase(*Made.What) == Phase::CodeGen ||
       T.shapesBefore(Made).empty()))
    return blamePass(T, *Made.What, reason::RewroteAddresses(),
                     Confidence::Inferred);
  return blameSource(reason::IndexAnew(), Confidence::Inferred);
}

TraceResult traceAddressArithmetic(const TraceContext &T,
                                   const Observation &Seen) {
  return T.Facts.ptx() ? tallyAuthors(T, Seen, authorOfArithmetic)
                       : TraceResult();
}

} // namespace gestell
