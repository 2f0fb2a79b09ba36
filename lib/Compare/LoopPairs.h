// Pairs the source loops of two kernels, and finds those whose iterations got
// longer or shorter.

#ifndef GESTELL_LIB_COMPARE_LOOPPAIRS_H
#define GESTELL_LIB_COMPARE_LOOPPAIRS_H

#include "LineMap.h"
#include "gestell/Compare/Diff.h"

namespace gestell {

/// One entry for each source loop, which its main machine loop stands for.
std::vector<LoopDiff> pairLoops(const KernelReport &Old,
                                const KernelReport &New, LineMap &Lines);

/// Whether the loop's unroll factor changed, which includes unrolling it away.
/// Two unknown factors are taken to differ if the lengths do.
bool isUnrolledDifferently(const LoopDiff &Loop);

/// Each hot loop of \p D, or its straight-line code, whose length changed by
/// more than a scheduler's whim.
std::vector<Change> compareLengths(const KernelDiff &D);

} // namespace gestell

#endif
