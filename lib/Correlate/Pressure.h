// The demand for registers behind a spill or a low occupancy.

#ifndef GESTELL_LIB_CORRELATE_PRESSURE_H
#define GESTELL_LIB_CORRELATE_PRESSURE_H

#include "Tracers.h"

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
  /// The setmaxnreg that sets the limit there, and that limit; or NoIndex.
  unsigned Limiter = NoIndex;
  unsigned Limit = 0;
};

Demand demandOf(const TraceContext &T, const Observation &Seen);

/// What ptxas added to the demand, if that is to blame.
std::optional<Suspect> ptxasPressure(const TraceContext &T,
                                     const Observation &Seen,
                                     const Demand &Asked);

/// Replays that make ptxas do less by itself, to test \p Blamed.
std::vector<Suspect> withPtxasTests(const Suspect &Blamed);

/// Where the values that were spilled come from; no message if not known.
Message spilledValues(const TraceContext &T, const Observation &Seen);

SourceLine lineOfInstruction(const TraceContext &T, unsigned Inst);

/// Who is to blame for the registers that \p Seen is short of.
TraceResult tracePressure(const TraceContext &T, const Observation &Seen);

} // namespace gestell

#endif
