// Makes the estimates of two compiles of a kernel comparable.

#ifndef GESTELL_DRIVER_SHAREDLAUNCH_H
#define GESTELL_DRIVER_SHAREDLAUNCH_H

#include "gestell/Report/Kernel.h"

namespace gestell {

/// What is assumed of a launch depends on the code. If the two were given the
/// same launch, and assumed different things of the rest, this estimates
/// \p Follower again on all that \p Leader assumed.
void shareLaunch(const KernelReport &Leader, KernelReport &Follower);

} // namespace gestell

#endif
