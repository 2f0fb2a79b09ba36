// Puts the times of the launch files into a report.

#ifndef GESTELL_LIB_DRIVER_TIMING_JOINTIMES_H
#define GESTELL_LIB_DRIVER_TIMING_JOINTIMES_H

#include "../Launch/Overrides.h"

namespace gestell::driver {

/// Gives each kernel that was timed its time and its share, and judges its
/// findings and fixes by what their code measured. The verdicts of an earlier
/// join, which a saved report may hold, are replaced.
void joinTimes(const LaunchOverrides &Launches, Report &Whole);

} // namespace gestell::driver

#endif
