// Finds the accesses of one thread that lie side by side in an aligned window,
// which one wider access could cover.

#ifndef GESTELL_LIB_CHECKS_NEIGHBOURS_H
#define GESTELL_LIB_CHECKS_NEIGHBOURS_H

#include "Checks.h"

namespace gestell {

struct AdjacentRun {
  Group Accesses; ///< At least two, by rising address.
  unsigned WindowBytes = 0;
  unsigned CoveredBytes = 0; ///< All of the window, or three quarters of it.
};

/// In the order of their first instructions. No access is in two.
std::vector<AdjacentRun> findAdjacentRuns(const KernelFacts &Facts);

} // namespace gestell

#endif
