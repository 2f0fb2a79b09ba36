// The verdict of a diff is the kernel's time, measured or estimated.

#ifndef GESTELL_LIB_COMPARE_TIMES_H
#define GESTELL_LIB_COMPARE_TIMES_H

#include "LineMap.h"
#include "gestell/Compare/Diff.h"

namespace gestell {

/// Nothing if the two were not timed, or estimated, for the same work.
std::optional<TimeDiff> compareTimes(const KernelReport &Old,
                                     const KernelReport &New);

/// Sets the times of \p D, and takes out of its regressions and improvements
/// those that the times do not bear out.
void judgeByTime(KernelDiff &D, LineMap &Lines);

} // namespace gestell

#endif
