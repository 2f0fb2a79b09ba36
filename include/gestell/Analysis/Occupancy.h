// How many warps of a kernel fit on one multiprocessor, and what limits that.

#ifndef GESTELL_ANALYSIS_OCCUPANCY_H
#define GESTELL_ANALYSIS_OCCUPANCY_H

#include "gestell/Binary/Arch.h"

namespace gestell {

/// What one block of a kernel takes.
struct BlockDemand {
  unsigned Threads = 0;
  unsigned Registers = 0;   ///< For each thread.
  uint64_t SharedBytes = 0; ///< Static and dynamic, without the reserve.
  unsigned Barriers = 0;
};

enum class Limiter : uint8_t { Warps, Registers, Shared, Blocks };
/// "warps", "registers", "shared" or "blocks".
StringRef limiterName(Limiter L);

struct Occupancy {
  BlockDemand Demand;
  unsigned Blocks = 0; ///< 0 if the kernel cannot be launched so.
  unsigned Warps = 0;
  unsigned MaxWarps = 0;
  /// Registers only if fewer of them would let more blocks in.
  Limiter Limit = Limiter::Warps;
  /// The registers to shed for the next step up, if that would reach one.
  std::optional<unsigned> RegistersToShed;
  unsigned WarpsIfShed = 0;
  /// The registers that can be added before the next step down, if any is.
  std::optional<unsigned> RegistersToSpare;

  unsigned percent() const { return MaxWarps ? 100 * Warps / MaxWarps : 0; }
};

/// With the largest shared-memory carve-out. Nothing for an unknown
/// architecture or a block of no threads.
std::optional<Occupancy> computeOccupancy(Arch Target, BlockDemand Demand);

/// The most registers that a thread may have if \p Blocks blocks are to fit,
/// as __launch_bounds__(Threads, Blocks) asks.
unsigned registerBudget(unsigned Threads, unsigned Blocks);

} // namespace gestell

#endif
