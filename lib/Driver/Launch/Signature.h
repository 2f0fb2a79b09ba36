// The names and the types of a kernel's parameters.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_SIGNATURE_H
#define GESTELL_LIB_DRIVER_LAUNCH_SIGNATURE_H

#include "gestell/Analysis/Launch.h"
#include "gestell/Source/Syntax.h"

namespace gestell::driver {

/// One argument for each parameter of \p K, with its fields and no value. If
/// \p Declared is null, the types are those in the mangled name.
std::vector<KernelArgument> argumentsOf(const Kernel &K,
                                        const syntax::Kernel *Declared);

} // namespace gestell::driver

#endif
