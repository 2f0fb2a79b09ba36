// Compares the instructions of two kernels, whatever their registers and order.

#ifndef GESTELL_LIB_COMPARE_OPERATIONS_H
#define GESTELL_LIB_COMPARE_OPERATIONS_H

#include "gestell/Compare/Diff.h"

namespace gestell {

/// Whether both kernels have the same block and dynamic shared memory.
inline bool sameLaunch(const KernelReport &Old, const KernelReport &New) {
  return Old.Block == New.Block && Old.DynamicShared == New.DynamicShared;
}

/// SchedulingOnly or Different, for kernels whose bytes differ.
Verdict compareCode(const KernelReport &Old, const KernelReport &New);

std::vector<OpcodeDiff> compareOpcodes(const KernelReport &Old,
                                       const KernelReport &New);

} // namespace gestell

#endif
