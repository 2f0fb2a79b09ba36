// How long a block takes when nothing else competes for the multiprocessor.

#ifndef GESTELL_LIB_COST_WARPCLOCK_H
#define GESTELL_LIB_COST_WARPCLOCK_H

#include "Caches.h"

namespace gestell::cost {

struct BlockLatency {
  double Cycles = 0;
  /// Of those, the ones that an average warp spends at barriers.
  double BarrierCycles = 0;
  /// How many accesses to L2 or beyond it waits for in full, one after another,
  /// and how many of those go to DRAM.
  double L2Trips = 0;
  double DramTrips = 0;
};

/// \p Effects is by instruction. \p Charged, if not empty, gets the cycles of
/// an average warp that are due to each instruction.
BlockLatency timeBlock(const KernelFacts &Facts, const Gpu &Device,
                       ArrayRef<UnitUse> Units, const CacheModel &Caches,
                       const Placement &Where, ArrayRef<WhatIf::Effect> Effects,
                       llvm::MutableArrayRef<double> Charged = {});

} // namespace gestell::cost

#endif
