// Finds the code that a healthy run of a kernel does not execute.

#ifndef GESTELL_LIB_ANALYSIS_COLDPATHS_H
#define GESTELL_LIB_ANALYSIS_COLDPATHS_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

/// One reason for each instruction.
std::vector<ColdReason> findColdPaths(const Kernel &K, const ControlFlow &Flow,
                                      const DefUse &Values);

} // namespace gestell

#endif
