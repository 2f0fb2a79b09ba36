// Triton's cache: NAME.cubin, and beside it NAME.json with the launch.

#ifndef GESTELL_LIB_DRIVER_TRITON_H
#define GESTELL_LIB_DRIVER_TRITON_H

#include "gestell/LLVM.h"

namespace gestell::driver {

/// The cubins that \p Path stands for, if it is a whole cache, one kernel's
/// folder or a file in one. In order of their paths.
std::vector<std::string> findTritonCubins(StringRef Path);

} // namespace gestell::driver

#endif
