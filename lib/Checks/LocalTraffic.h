// Sorts a kernel's accesses to local memory by what they are for.

#ifndef GESTELL_LIB_CHECKS_LOCALTRAFFIC_H
#define GESTELL_LIB_CHECKS_LOCALTRAFFIC_H

#include "Checks.h"

namespace gestell {

/// Only accesses that run, outside the maths library.
struct LocalTraffic {
  Group Spills;
  Group Indexed; ///< At an address that is known only at run time.
  Group Fixed;   ///< At a constant offset in the stack frame.
};

LocalTraffic localTrafficOf(const KernelFacts &Facts);

} // namespace gestell

#endif
