// What the code of one trip of a loop shows: its mix, its waits and its longest
// chain.

#ifndef GESTELL_ANALYSIS_SCHEDULE_H
#define GESTELL_ANALYSIS_SCHEDULE_H

#include "gestell/Binary/Instruction.h"
#include <map>

namespace gestell {

class KernelFacts;

struct Schedule {
  std::map<Pipe, unsigned> Mix;
  unsigned IssueCycles = 0;     ///< One for each instruction.
  unsigned FixedStalls = 0;     ///< The further cycles in the control bits.
  unsigned ScoreboardWaits = 0; ///< The instructions that wait on a barrier.

  /// The longest chain of dependent instructions in one trip, and its cycles.
  std::vector<unsigned> Chain;
  unsigned ChainCycles = 0;

  double Flops = 0;       ///< For each warp.
  double GlobalBytes = 0; ///< For each warp.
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
