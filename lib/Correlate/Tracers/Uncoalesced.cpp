// uncoalesced: who gave the lanes addresses in so many sectors.

#include "../Tracers.h"

namespace gestell {

TraceResult traceUncoalesced(const TraceContext &T, const Observation &Seen) {
  return traceLanePattern(T, Seen);
}

} // namespace gestell
