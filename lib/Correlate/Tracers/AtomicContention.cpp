// atomic-contention: a pass may not change which address an atomic names, so
// this is the source's unless a pass made the atomic.

#include "../Tracers.h"

namespace gestell {

TraceResult traceAtomicContention(const TraceContext &T,
                                  const Observation &Seen) {
  NodeId N = T.irNode(Seen.Groups.front().front());
  if (const Event *Made = T.addedEffect(N))
    return blamePass(T, *Made, reason::MadeAtomic());
  return blameSource(reason::SharedAddress(),
                     N ? Confidence::Traced : Confidence::Inferred);
}

} // namespace gestell
