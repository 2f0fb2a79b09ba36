// bank-conflict: who gave the lanes addresses in the same banks.

#include "../Tracers.h"

namespace gestell {

TraceResult traceBankConflict(const TraceContext &T, const Observation &Seen) {
  return traceLanePattern(T, Seen);
}

} // namespace gestell
