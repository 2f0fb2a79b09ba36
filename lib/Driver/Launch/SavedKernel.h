// Estimates a kernel of a saved report on another launch, with no CUDA tool.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_SAVEDKERNEL_H
#define GESTELL_LIB_DRIVER_LAUNCH_SAVEDKERNEL_H

#include "Overrides.h"

namespace gestell::driver {

/// What a report must keep of \p K, beside the text of its instructions.
CodeReport describeCode(const Kernel &K);

/// Gives each kernel of \p Saved the launch that \p Overrides ask for, and with
/// it a new estimate, occupancy and access patterns, and new severities.
Error relaunch(Report &Saved, const LaunchOverrides &Overrides,
               bool KeepAllLanes);

} // namespace gestell::driver

#endif
