// What a loop's own code says of it: its statement, its trips and how far it
// was unrolled.

#ifndef GESTELL_LIB_ANALYSIS_LOOPSHAPE_H
#define GESTELL_LIB_ANALYSIS_LOOPSHAPE_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

struct LoopShape {
  std::optional<Frame> Source;
  std::optional<uint64_t> Trips;
  std::optional<unsigned> Unroll;
  /// Its most trips if the code shows them; few for the remainder of an
  /// unrolled loop or for a wait.
  std::optional<double> LikelyTrips;
};

/// It asks \p Facts for nothing that depends on weights.
LoopShape findLoopShape(const KernelFacts &Facts, unsigned LoopIndex);

} // namespace gestell

#endif
