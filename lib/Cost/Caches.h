// Which level of the memory system serves each access.

#ifndef GESTELL_LIB_COST_CACHES_H
#define GESTELL_LIB_COST_CACHES_H

#include "Units.h"

namespace gestell::cost {

/// How the busy blocks of a grid are spread over the multiprocessors.
struct Placement {
  double Blocks = 0;
  double WarpsPerBlock = 0;
  /// On the busiest multiprocessor: in all, and at once.
  double BlocksEach = 0;
  double Resident = 0;

  double residentWarps() const { return Resident * WarpsPerBlock; }
};

/// What one execution of an access takes.
struct Service {
  float Passes = 0;      ///< The cycles of L1, or of the constant cache.
  float LeastPasses = 0; ///< Those that dense addresses would take.
  /// The chances that its result has to come from beyond L1, and from DRAM.
  float FromL2 = 0;
  float FromDram = 0;
  float Latency = 0; ///< If it hits.
  float Lines = 0;
};

/// What all the executions of an access take, in an average block.
struct AccessTraffic {
  double Passes = 0;
  double LeastPasses = 0;
  double L2Bytes = 0;
  double DramBytes = 0;
  /// Those two, if its addresses were dense.

  double LeastL2Bytes = 0;
  double LeastDramBytes = 0;
  /// The cycles for which it holds the busiest address.
  double SerialCycles = 0;
};

struct CacheModel {
  CacheModel(const KernelFacts &Facts, const Gpu &Device,
             ArrayRef<UnitUse> Units, const Placement &Where);

  /// For each sampled warp, one for each of its accesses.
  std::vector<std::vector<Service>> Services;
  /// By instruction.
  std::vector<AccessTraffic> Traffic;
};

} // namespace gestell::cost

#endif
