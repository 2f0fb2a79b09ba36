// A kernel's launch and its estimate, into its entry in a report and back.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_DESCRIBELAUNCH_H
#define GESTELL_LIB_DRIVER_LAUNCH_DESCRIBELAUNCH_H

#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Report/Kernel.h"

namespace gestell::driver {

/// Fills the launch, the estimate, and the times of the instructions and loops
/// that \p Into already has.
void describeLaunch(const KernelFacts &Facts, KernelReport &Into);

/// What was given of the launch of a kernel in a report, without what was
/// assumed.
Launch launchIn(const KernelReport &K);
/// The same, with all that the estimate of \p K assumed given too.
Launch assumedLaunchIn(const KernelReport &K);

} // namespace gestell::driver

#endif
