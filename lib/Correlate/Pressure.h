// The demand for registers behind a spill or a low occupancy.

#ifndef GESTELL_LIB_CORRELATE_PRESSURE_H
#define GESTELL_LIB_CORRELATE_PRESSURE_H

#include "Tracers.h"
#include <set>

namespace gestell {

/// What the PTX asks for, where the finding is.
struct Demand {
  /// Null if the kernel has no PTX.
  const PtxFlow *Flow = nullptr;
  PtxFlow::Pressure Peak;
  /// The registers that would have to go for the finding to go.
  unsigned Excess = 1;
  /// The most that may be live without it.
  unsigned Room = 0;
};

Demand demandOf(const Trail &T, const Observation &Seen);

/// The PTX loop that most of a SASS loop came from, or NoIndex.
unsigned ptxLoopOf(const Trail &T, const PtxFlow &Flow, unsigned SassLoop);

/// What ptxas added to the demand, if that is to blame.
std::optional<Suspect> ptxasPressure(const Trail &T, const Observation &Seen,
                                     const Demand &Asked);

/// Replays that make ptxas do less by itself, to test \p Blamed.
std::vector<Suspect> withPtxasTrials(const Suspect &Blamed);

/// "; the values spilled come from lines 4, 7", or nothing.
std::string spilledValues(const Trail &T, const Observation &Seen);

} // namespace gestell

#endif
