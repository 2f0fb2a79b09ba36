// The figures of each GPU that a kernel's time can be estimated for.

#ifndef GESTELL_COST_GPU_H
#define GESTELL_COST_GPU_H

#include "gestell/Binary/Arch.h"

namespace gestell {

/// Delays and rates that only a benchmark shows, in cycles of a multiprocessor.
struct GpuTimings {
  // From a load's issue to its result, on an idle GPU.
  double SharedLatency = 17;
  double L1Latency = 33;
  double L2Latency = 330;
  double DramLatency = 715;
  double ConstantLatency = 30;
  /// What each further cycle in L1 or in shared memory adds.
  double PassLatency = 2;
  /// The cycles in L1 of an access whose guard holds in no lane.
  double IdlePasses = 0.8;
  /// Latencies beyond L1 vary, so the last of several lines comes later than
  /// one does: by this share for each doubling. So does the last of a block's
  /// warps.
  double LineSpread = 0.08;
  double WarpSpread = 0.025;
  /// The wait in the queues of L2 and of DRAM when they are busy half of the
  /// time.
  double L2Queue = 110;
  double DramQueue = 200;

  /// What a warp loses at a taken branch, and further when its lanes part.
  double TakenBranch = 6.5;
  double Divergence = 19;
  double Barrier = 5;
  /// The cycles of L1 that a warp takes at a barrier.
  double BarrierPasses = 1.8;
  /// The issue slots of an instruction that starts or ends a divergent region.
  double ConvergenceSlots = 1.5;
  /// Those of a branch, and what each cycle of a clash of register banks adds.
  double BranchSlots = 2.3;
  double BankSlots = 0.9;
  /// How much of the difference between a block's warps falls on one scheduler.
  double Imbalance = 0.38;
  /// A fence's wait, in a warp that is alone on its multiprocessor.
  double BlockFence = 10;
  double DeviceFence = 630;
  double SystemFence = 1870;
  /// The share by which each doubling of the resident warps lengthens that.
  double FenceCrowding = 0.17;
  /// How many times slower memory is in a kernel that fences all its accesses.
  double DeviceFenceDrain = 1.8;
  double SystemFenceDrain = 5.4;
  /// From the exit of a block to the first instruction of the next.
  double BlockTurnover = 250;
  /// Between the starts of two blocks, on the whole GPU.
  double BlockInterval = 1.19;
  /// For each instruction: the first fetch, and one that misses the
  /// multiprocessor's instruction cache, for a lone warp and in issue slots.
  double ColdFetch = 0.3;
  double MissedFetch = 1.7;
  double MissedFetchSlots = 0.25;

  /// The bytes between one multiprocessor and L2, and all of them, in a cycle.
  double PortBytes = 32;
  double L2Bytes = 2800;
  /// In those bytes: what a request to read or to write a line adds, and a
  /// written sector.
  double RequestBytes = 2.6;
  double WriteRequestBytes = 40;
  double WrittenSectorBytes = 48;
  /// How often L1 joins stores to one sector that follow each other closely.
  double MergedStores = 0.8;
  /// The share of the data sheet's DRAM bandwidth that a stream reaches.
  double DramEfficiency = 0.93;
  /// How much more DRAM time 64 bytes take when their neighbours are not read.
  double ScatterPenalty = 1.7;
  /// Between two atomics in one slice of L2, and how many slices work at once.
  double AtomicInterval = 1.42;
  double AtomicSlices = 40;
  /// The share of L1 that data can use, and of L2 that a kernel finds warm.
  double UsableL1 = 1;
  double WarmL2 = 0.5;

  /// How sharply a bound takes over from the others: the p of a p-norm.
  double LatencySharpness = 2.2;
  double PipeSharpness = 5.6;
  double PortSharpness = 3;
  double MemorySharpness = 3.2;
  /// How much softer they are when all warps go through one phase together.
  double LockStep = 0.23;
  /// The share of the latency that cannot hide behind a busy memory system.
  double ExposedLatency = 0.65;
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
