// call: why a function was not inlined, or who made the call.

#include "../Tracers.h"

namespace gestell {

TraceResult traceCall(const TraceContext &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  NodeId Call = T.irNode(Inst);
  if (!Call)
    return {};
  if (const PtxStatement *S = T.statement(Inst); !S->is("call"))
    return blameSource(reason::PtxasRoutine(S->Mnemonic), Confidence::Inferred);
  if (const Event &Made = *T.firstOfItsKind(Call).What; !T.isAsWritten(Made))
    return blamePass(T, Made, reason::MadeCall());
  return traceCallNode(T, Call);
}

} // namespace gestell
