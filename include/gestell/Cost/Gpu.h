// The figures of each GPU that a kernel's time can be estimated for.

#ifndef GESTELL_COST_GPU_H
#define GESTELL_COST_GPU_H

#include "gestell/Binary/Arch.h"

namespace gestell {

/// Delays and rates that only a benchmark shows, in cycles of a multiprocessor.
struct GpuTimings {
  // From a load's issue to its result, on an idle GPU.
  double SharedLatency = 23;
  double L1Latency = 33;
  double L2Latency = 270;
  double DramLatency = 600;
  double ConstantLatency = 28;
  /// What each further line, wavefront or constant address adds.
  double PassLatency = 2;

  /// What a warp loses at a taken branch, and further when its lanes part.
  double TakenBranch = 10;
  double Divergence = 10;
  double Barrier = 20;
  double BlockFence = 30;
  double DeviceFence = 700;
  double SystemFence = 1400;
  /// From the exit of a block to the first instruction of the next.
  double BlockTurnover = 300;
  /// Between the starts of two blocks, on the whole GPU.
  double BlockInterval = 1.19;
  /// To fetch an instruction for the first time.
  double ColdFetch = 1.44;

  /// The bytes between one multiprocessor and L2, and all of them, in a cycle.
  double PortBytes = 64;
  double L2Bytes = 2800;
  /// The share of the data sheet's DRAM bandwidth that a stream reaches.
  double DramEfficiency = 0.9;
  /// Between two atomics on one address.
  double AtomicInterval = 2;

  /// How sharply a bound takes over from the others: the p of a p-norm.
  double LatencySharpness = 3;
  double PipeSharpness = 6;
  double ChipSharpness = 9;
  /// What a timed launch takes with no work, in microseconds.
  double LaunchMicroseconds = 4;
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
