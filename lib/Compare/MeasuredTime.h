// Judges a change of a kernel by the times that a GPU gave.

#ifndef GESTELL_LIB_COMPARE_MEASUREDTIME_H
#define GESTELL_LIB_COMPARE_MEASUREDTIME_H

#include "gestell/Compare/Diff.h"

namespace gestell {

/// If both sides were timed on one model of GPU, their times replace any
/// estimate of the metric `time`, and decide whether the rest are regressions.
void compareMeasuredTimes(KernelDiff &D);

} // namespace gestell

#endif
