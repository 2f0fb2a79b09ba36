// Fills in what a launch leaves open.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_ASSUMPTIONS_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_ASSUMPTIONS_H

#include "Dependences.h"
#include "gestell/Analysis/Execution.h"

namespace gestell::lanes {

/// Sets the launch of \p Into, all but its sample, and the assumed parameters.
void assumeLaunch(const KernelFacts &Facts, const Dependences &Flow,
                  Execution &Into);

} // namespace gestell::lanes

#endif
