// Why two compiles of a kernel differ, as far as their reports show.

#ifndef GESTELL_LIB_COMPARE_CAUSES_H
#define GESTELL_LIB_COMPARE_CAUSES_H

#include "LineMap.h"
#include "gestell/Compare/Diff.h"

namespace gestell {

/// Whether all that can be seen of the two sources of \p D is the same.
bool hasSameSource(const KernelDiff &D, const ReportDiff &Whole,
                   const LineMap &Lines);

/// Sets the cause of \p D, a kernel of \p Whole, and those of its changes.
void findCause(KernelDiff &D, const ReportDiff &Whole, const LineMap &Lines);

} // namespace gestell

#endif
