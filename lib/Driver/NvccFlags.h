// Spells nvcc's flags as clang does.

#ifndef GESTELL_LIB_DRIVER_NVCCFLAGS_H
#define GESTELL_LIB_DRIVER_NVCCFLAGS_H

#include "Unit.h"

namespace gestell::driver {

struct TranslatedFlags {
  /// For clang, apart from the numeric settings.
  Words Flags;
  /// The flags that give clang nvcc's numeric settings, and the same for nvcc.
  /// Both are empty for a command line of clang's own.
  Words ClangNumerics, NvccNumerics;
  /// Those that would change nvcc's code, and that clang has nothing for.
  Words LeftOut;
};

TranslatedFlags translateFlags(const Unit &U);

} // namespace gestell::driver

#endif
