// Turns the facts about a kernel into its entry in a report.

#ifndef GESTELL_LIB_DRIVER_DESCRIBE_H
#define GESTELL_LIB_DRIVER_DESCRIBE_H

#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Report/Kernel.h"

namespace gestell {

/// Fills all but the findings, the input, the stages and the lineage. An
/// access keeps its lanes' addresses if it is wasteful or \p KeepAllLanes.
KernelReport describeKernel(const KernelFacts &Facts, bool KeepAllLanes);

} // namespace gestell

#endif
