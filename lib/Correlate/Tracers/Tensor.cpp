// tensor: the shape of a matrix kernel is the source's, but for a call that an
// inliner left in it.

#include "../Tracers.h"

namespace gestell {

static TraceResult traceSerialised(const TraceContext &T) {
  for (const Instruction &I : T.Facts.instructions()) {
    NodeId Call = I.isCall() ? T.irNode(I.index()) : 0;
    if (!Call || !T.statement(I.index())->is("call"))
      continue;
    TraceResult Found =
        I.isFailure() ? blameSource(reason::AssertIsCall(T.placeOfNode(Call)))
                      : traceCallNode(T, Call);
    if (!Found.Suspects.empty())
      return std::move(Found).also(reason::CallSerialises());
  }
  return blameSource(reason::BreaksOverlapRule(), Confidence::Inferred);
}

TraceResult traceTensor(const TraceContext &T, const Observation &Seen) {
  switch (Seen.Form) {
  case Subkind::Serialised:
    return traceSerialised(T);
  case Subkind::SlowerUnit:
    return blamePtxas(reason::SlowerUnit(), Confidence::Inferred);
  case Subkind::ScalarFed:
    return blameSource(reason::ScalarFragments(), Confidence::Inferred);
  default:
    return blameSource(reason::MatrixInstruction(), Confidence::Inferred);
  }
}

} // namespace gestell
