// Checks the driver's options before any work is done.

#ifndef GESTELL_LIB_DRIVER_VALIDATE_H
#define GESTELL_LIB_DRIVER_VALIDATE_H

#include "gestell/Binary/Arch.h"
#include "gestell/Driver/Driver.h"

namespace gestell::driver {

/// Gives the architectures that \p Options ask for, once each.
Expected<std::vector<Arch>> validateOptions(const DriverOptions &Options);

/// Fails unless \p R has a query for each of \p Asked, the values of --explain.
Error checkAnswered(ArrayRef<std::string> Asked, const Report &R);

} // namespace gestell::driver

#endif
