// spill: who made or stretched the live ranges that do not fit.

#include "../Pressure.h"

namespace gestell {

TraceResult traceSpill(const TraceContext &T, const Observation &Seen) {
  TraceResult Found = tracePressure(T, Seen);
  // With no ledger, ptxas's options are all that a replay can change.
  if (!T.isWatched() && !Found.Suspects.empty() &&
      Found.Suspects.front().Cause.Where == Stage::Unknown)
    llvm::append_range(Found.Suspects,
                       withPtxasTests(blamePtxas(reason::PtxasCouldFit(),
                                                 Confidence::Inferred)));
  return Found;
}

} // namespace gestell
