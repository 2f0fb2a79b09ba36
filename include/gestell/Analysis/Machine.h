// The sizes and rates of one multiprocessor of each architecture.

#ifndef GESTELL_ANALYSIS_MACHINE_H
#define GESTELL_ANALYSIS_MACHINE_H

#include "gestell/LLVM.h"

namespace gestell {

/// A multiprocessor has this many schedulers, each with its own registers.
constexpr unsigned Schedulers = 4;

/// A warp has this many counters of results that are still to come.
constexpr unsigned Scoreboards = 6;

struct Machine {
  unsigned Number;
  unsigned MaxWarps;
  unsigned MaxBlocks;
  unsigned SharedKiB;
  /// The results of each kind in one cycle.
  unsigned Fp32Rate;
  unsigned HalfRate;
  unsigned Fp64Rate;
  /// Dense 16-bit multiply-adds of its tensor cores in one cycle.
  unsigned TensorRate;
};

/// Null for an unknown architecture.
const Machine *findMachine(unsigned ArchNumber);

} // namespace gestell

#endif
