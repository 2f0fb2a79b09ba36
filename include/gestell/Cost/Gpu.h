// The figures of each GPU that a kernel's time can be estimated for.

#ifndef GESTELL_COST_GPU_H
#define GESTELL_COST_GPU_H

#include "gestell/Binary/Arch.h"

namespace gestell {

/// Delays and rates that only a benchmark shows, in cycles of a multiprocessor.
struct GpuTimings {
  // From a load's issue to its result, on an idle GPU.
  double SharedLatency = 21;
  double L1Latency = 33;
  double L2Latency = 300;
  double DramLatency = 715;
  double ConstantLatency = 26;
  /// What each further cycle in L1 or in shared memory adds.
  double PassLatency = 2;
  /// The cycles in L1 of an access whose guard holds in no lane.
  double IdlePasses = 1;
  /// Latencies beyond L1 vary, so the last of several lines comes later than
  /// one does: by this share for each doubling. So does the last of a block's
  /// warps.
  double LineSpread = 0.09;
  double WarpSpread = 0.1;
  /// The wait in the queues of L2 and of DRAM when they are busy half of the
  /// time.
  double L2Queue = 40;
  double DramQueue = 200;

  /// What a warp loses at a taken branch, and further when its lanes part.
  double TakenBranch = 5;
  double Divergence = 10;
  double Barrier = 8;
  /// The issue slots of an instruction that starts or ends a divergent region.
  double ConvergenceSlots = 2;
  /// Those of a branch, and what each cycle of a clash of register banks adds.
  double BranchSlots = 2;
  double BankSlots = 0.4;
  /// How much of the difference between a block's warps falls on one scheduler.
  double Imbalance = 0.5;
  /// A fence's wait, in a warp that is alone on its multiprocessor.
  double BlockFence = 16;
  double DeviceFence = 700;
  double SystemFence = 1700;
  /// The share by which each doubling of the resident warps lengthens that.
  double FenceCrowding = 0.2;
  /// How many times slower memory is in a kernel that fences all its accesses.
  double DeviceFenceDrain = 1.3;
  double SystemFenceDrain = 3.2;
  /// From the exit of a block to the first instruction of the next.
  double BlockTurnover = 250;
  /// Between the starts of two blocks, on the whole GPU.
  double BlockInterval = 1.19;
  /// For each instruction: the first fetch, and one that misses the
  /// multiprocessor's instruction cache, for a lone warp and in issue slots.
  double ColdFetch = 0.7;
  double MissedFetch = 2;
  double MissedFetchSlots = 0.25;

  /// The bytes between one multiprocessor and L2, and all of them, in a cycle.
  double PortBytes = 64;
  double L2Bytes = 2800;
  /// In those bytes: what a request to read or to write a line adds, and a
  /// written sector.
  double RequestBytes = 8;
  double WriteRequestBytes = 24;
  double WrittenSectorBytes = 48;
  /// The share of the data sheet's DRAM bandwidth that a stream reaches.
  double DramEfficiency = 0.93;
  /// How much more DRAM time 64 bytes take when their neighbours are not read.
  double ScatterPenalty = 1.3;
  /// Between two atomics in one slice of L2, and how many slices work at once.
  double AtomicInterval = 1.42;
  double AtomicSlices = 56;
  /// The share of L1 that data can use, and of L2 that a kernel finds warm.
  double UsableL1 = 0.8;
  double WarmL2 = 0.5;

  /// How sharply a bound takes over from the others: the p of a p-norm.
  double LatencySharpness = 3.5;
  double PipeSharpness = 8;
  double PortSharpness = 3;
  double ChipSharpness = 12;
  /// What a timed launch takes with no work, in microseconds.
  double LaunchMicroseconds = 3.2;
};

struct Gpu {
  StringRef Name;    ///< As --gpu takes it: "h100".
  StringRef Product; ///< "H100 SXM5".
  unsigned ArchNumber;
  unsigned Multiprocessors;
  double Megahertz;
  double DramGigabytes; ///< In a second.
  double L2Mebibytes;
  double L1Kibibytes; ///< With shared memory.
  /// The timings were measured on this GPU. If not, they are those of the H100.
  bool Measured;
  GpuTimings Timings;
};

/// Within an architecture, the usual one comes first.
ArrayRef<Gpu> knownGpus();
/// By its name in either case, or by a device's, as in "NVIDIA H100 80GB HBM3".
/// Null if there is none.
const Gpu *findGpu(StringRef Name);
/// That of the architecture, or else of the nearest one.
const Gpu &usualGpu(Arch Target);

} // namespace gestell

#endif
