// What one trip of a loop costs a warp, and which resource limits it.

#ifndef GESTELL_ANALYSIS_SCHEDULE_H
#define GESTELL_ANALYSIS_SCHEDULE_H

#include "gestell/Binary/Instruction.h"
#include <map>

namespace gestell {

class KernelFacts;

enum class Bound : uint8_t { Issue, Pipe, Memory, Latency, Synchronisation };
/// "issue", "pipe", "memory", "latency" or "synchronisation".
StringRef boundName(Bound B);

struct Schedule {
  std::map<Pipe, unsigned> Mix;
  unsigned IssueCycles = 0;     ///< One for each instruction.
  unsigned FixedStalls = 0;     ///< The further cycles in the control bits.
  unsigned ScoreboardWaits = 0; ///< The instructions that wait on a barrier.
  unsigned Barriers = 0;
  /// The longest chain of dependent instructions in one trip, and its cycles.
  std::vector<unsigned> Chain;
  unsigned ChainCycles = 0;
  /// The cycles that one trip takes a warp that runs alone.
  unsigned WarpCycles = 0;
  double Flops = 0;       ///< For each warp.
  double GlobalBytes = 0; ///< For each warp.
  Bound Limit = Bound::Issue;
  Pipe BusiestPipe = Pipe::None;
  /// The cycles that one trip adds to a scheduler's time, for each warp.
  double Cycles = 0;
  /// The share of the busiest resource that the loop can use, from 0 to 1.
  double OfCeiling = 0;
  std::string Assumptions;
};

/// The schedule of a loop's own instructions, without inner loops and cold
/// paths; for NoIndex, of the body outside all loops.
Schedule computeSchedule(const KernelFacts &Facts, unsigned LoopIndex);

/// For each instruction, those whose results it waits for on a scoreboard: the
/// ones that set it since the last wait, in address order or round a loop.
std::vector<SmallVector<unsigned, 2>> awaitedResults(const KernelFacts &Facts);

/// The typical cycles from an instruction's issue to its result.
unsigned latencyOf(const Instruction &I, unsigned ArchNumber);

} // namespace gestell

#endif
