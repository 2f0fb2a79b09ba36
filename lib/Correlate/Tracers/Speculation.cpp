// speculation: who took the work out from under its condition.

#include "../Tracers.h"

namespace gestell {

TraceResult traceSpeculation(const TraceContext &T, const Observation &Seen) {
  if (!T.isWatched())
    return {};
  return unlessRunMoreOften(
      T, Seen,
      blameSource(reason::ComputedBeforeChoice(), Confidence::Inferred));
}

} // namespace gestell
