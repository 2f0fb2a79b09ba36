// different-result: the variant whose results differ names the culprit itself.
// The ledger cannot say which instruction computes the other value.

#include "../Tracers.h"

namespace gestell {

TraceResult traceDifferentResult(const TraceContext &, const Observation &) {
  return {};
}

} // namespace gestell
