// different-result: another compile of the same source gave other results. No
// code shows that without being run, so these findings are made where measured
// times are joined to a report (lib/Driver/Timing).

#include "Checks.h"

namespace gestell {

void checkDifferentResult(const KernelFacts &, std::vector<Observation> &) {}

} // namespace gestell
