// The findings that only running a kernel's variants can give.

#ifndef GESTELL_LIB_DRIVER_TIMING_VARIANTFINDINGS_H
#define GESTELL_LIB_DRIVER_TIMING_VARIANTFINDINGS_H

#include "gestell/Report/Kernel.h"

namespace gestell::driver {

/// The variant that measured fastest, if no finding of \p K has its gain.
std::optional<Finding> findUnforeseenGain(const KernelReport &K);

/// The variants that keep the program's meaning, and still gave other results.
std::optional<Finding> findDifferentResult(const KernelReport &K);

} // namespace gestell::driver

#endif
