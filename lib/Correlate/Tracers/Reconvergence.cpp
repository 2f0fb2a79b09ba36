// reconvergence: ptxas must add the test wherever the code leaves a doubt.

#include "../Tracers.h"

namespace gestell {

TraceResult traceReconvergence(const TraceContext &, const Observation &Seen) {
  return blameSource(Seen.Form == Subkind::VaryingMask
                         ? reason::MaskVaries()
                         : reason::SteeredByThread(),
                     Confidence::Inferred);
}

} // namespace gestell
