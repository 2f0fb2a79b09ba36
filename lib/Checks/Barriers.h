// Which barriers of a loop order nothing that its threads share.

#ifndef GESTELL_LIB_CHECKS_BARRIERS_H
#define GESTELL_LIB_CHECKS_BARRIERS_H

#include "Checks.h"

namespace gestell {

/// The barriers that could all leave the loop together: no access before one
/// can meet an access after it, from another thread, in any trip. Different
/// parameters are taken to point to different arrays.
Group needlessBarriers(const KernelFacts &Facts, unsigned LoopIndex);

} // namespace gestell

#endif
