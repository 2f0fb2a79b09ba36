// The time of one kernel on one launch, by instruction, with no GPU.
// docs/cost.md explains the model.
//
//   const Estimate &Cost = estimateOf(Facts);
//   double Gain = Cost.gain(WhatIf().remove(Division));
//
//   KernelFacts Other(OtherCompile, Cost.launch());
//   double Speedup = Cost.microseconds() / estimateOf(Other).microseconds();

#ifndef GESTELL_COST_ESTIMATE_H
#define GESTELL_COST_ESTIMATE_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

struct Gpu;

/// What a kernel's time can go to.
enum class Bottleneck : uint8_t {
  Latency, ///< Too few warps to cover the waits for results.
  Barriers,
  Issue,
  Registers, ///< Reading operands from the two banks.
  Alu,
  Fma,
  Fp64,
  Xu,
  Tensor,
  L1, ///< With shared memory and shuffles.
  Constant,
  L2,
  Stores, ///< The way from L1 to L2, which every store takes.
  Dram,
  Atomics, ///< Atomics that wait for one another at one address.
  Fences,  ///< Memory that stands idle while fences drain it.
  Launch,  ///< Starting the grid and its blocks.
};
constexpr size_t BottleneckCount = size_t(Bottleneck::Launch) + 1;

/// "latency", "barriers", "fp64", "dram" and so on.
StringRef bottleneckName(Bottleneck B);
/// Its class: "latency", "synchronisation", "issue", "pipe", "memory" or
/// "launch".
StringRef limitName(Bottleneck B);

/// A change to a kernel whose gain is to be estimated without compiling it.
/// Instructions are named by their indices.
class WhatIf {
public:
  /// These were gone. A call takes its routine's share with it.
  WhatIf &remove(ArrayRef<unsigned> Instructions) {
    return scale(Instructions, 0);
  }
  /// These cost \p Factor times as much, in every way.
  WhatIf &scale(ArrayRef<unsigned> Instructions, double Factor);
  /// These accesses moved the same data in \p Factor times fewer instructions.
  WhatIf &widen(ArrayRef<unsigned> Accesses, double Factor);
  /// \p Factor times as many of these loads were in flight at once.
  WhatIf &overlap(ArrayRef<unsigned> Loads, double Factor);
  /// These accesses were dense: no spare sectors, bank conflicts or contention.
  WhatIf &coalesce(ArrayRef<unsigned> Accesses);
  /// Each thread needed this many registers.
  WhatIf &registers(unsigned Count);

  /// What becomes of one instruction; each is a factor.
  struct Effect {
    double Issue = 1;   ///< Its slots, in the scheduler and in its pipe.
    double Traffic = 1; ///< The memory that it moves.
    double Wait = 1;    ///< The time until its result.
    bool Dense = false;
  };
  std::map<unsigned, Effect> Effects;
  std::optional<unsigned> Registers;
};

/// One trip of a loop's own instructions, without its inner loops.
struct TripCost {
  Bottleneck Limit = Bottleneck::Issue;
  /// What it adds to a scheduler's time, for each warp.
  double Cycles = 0;
  /// The share of that for which its busiest resource works, from 0 to 1.
  double OfCeiling = 0;
};

class Estimate {
public:
  /// Prefer estimateOf, which keeps the result.
  explicit Estimate(const KernelFacts &Facts);
  Estimate(const KernelFacts &Facts, const Gpu &Device);
  ~Estimate();

  /// False if the kernel cannot be analysed, or cannot be launched so. Every
  /// time and gain is then 0.
  bool isKnown() const { return Microseconds > 0; }
  double microseconds() const { return Microseconds; }
  const Gpu &gpu() const { return Device; }
  /// The launch with all its assumptions. Give it to another compile's facts,
  /// to compare the two.
  const Launch &launch() const;

  /// What takes the most of the time, and the share that each takes.
  Bottleneck limit() const;
  double share(Bottleneck B) const { return Shares[size_t(B)]; }
  /// The same for the instructions of a loop and of the loops inside it.
  Bottleneck limitOfLoop(unsigned LoopIndex) const;
  /// For NoIndex, of the code outside all loops. Nothing if it never runs.
  std::optional<TripCost> tripOf(unsigned LoopIndex) const;

  /// What nobody gave: any of "block", "grid" and "arguments".
  SmallVector<StringRef, 3> assumed() const;
  /// Branches on data, which was made up, decide much of the work.
  bool isUnsure() const { return Unsure; }

  /// How often an average warp issues an instruction.
  double executions(unsigned Inst) const;
  /// The part of the time that is due to an instruction. A wait counts for the
  /// instruction whose result is awaited. With the launch's share, they add up
  /// to the whole.
  double microseconds(unsigned Inst) const { return Times[Inst]; }
  /// Of some instructions, and of a loop with the loops inside it. A call
  /// counts with its share of the routine that it enters.
  double microseconds(ArrayRef<unsigned> Instructions) const;
  double microsecondsOfLoop(unsigned LoopIndex) const;
  /// The warps that a multiprocessor really holds at once, given the grid.
  double residentWarps() const;

  /// The share of the time that \p Change would save; negative if it would
  /// cost.
  double gain(const WhatIf &Change) const;
  /// The same if the grid were too small to fill the GPU.
  double gainOnSmallGrid(const WhatIf &Change) const;
  /// Whether it gains \p Least on a launch that the assumptions do not rule
  /// out: with all data in L2 or in L1, or with each loop of unknown length
  /// short.
  bool mayGain(const WhatIf &Change, double Least) const;

  /// Whether it is faster than \p Other by \p Least on such a launch.
  bool mayBeat(const Estimate &Other, double Least) const;

  class Model;

private:
  Bottleneck limitOf(ArrayRef<unsigned> Instructions) const;
  bool isNegligible(const WhatIf &Change) const;

  const KernelFacts &Facts;
  const Gpu &Device;
  std::unique_ptr<const Model> Timed;
  double Microseconds = 0;
  std::array<double, BottleneckCount> Shares = {};
  std::vector<double> Times;
  bool Unsure = false;
};

/// Computed once, and kept with \p Facts.
inline const Estimate &estimateOf(const KernelFacts &Facts) {
  return Facts.derived<Estimate>();
}

} // namespace gestell

#endif
