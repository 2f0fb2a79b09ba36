// aliasing: whether the source failed to rule out an overlap, or a compiler
// failed to listen.

#include "../Tracers.h"

namespace gestell {

TraceResult traceAliasing(const TraceContext &T, const Observation &Seen) {
  if (std::optional<Suspect> Lost = lostRestrict(T, evidenceOf(Seen)))
    return *Lost;
  return blameSource(reason::PointersMayOverlap(), Confidence::Inferred);
}

} // namespace gestell
