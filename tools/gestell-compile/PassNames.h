// The names of passes, from what -opt-bisect-limit prints for them.

#ifndef GESTELL_TOOLS_COMPILE_PASSNAMES_H
#define GESTELL_TOOLS_COMPILE_PASSNAMES_H

#include "gestell/LLVM.h"

namespace gestell {

/// Prints each line of the file \p Path, with a pass's name in place of its
/// class or its title. What this LLVM does not know stays as it is.
Error printPassNames(StringRef Path, raw_ostream &OS);

} // namespace gestell

#endif
