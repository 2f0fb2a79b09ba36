// Expectations that hold whatever the code is, because they misspell a name.

#ifndef GESTELL_LIB_COMPARE_VACUOUS_H
#define GESTELL_LIB_COMPARE_VACUOUS_H

#include "gestell/Compare/Expectations.h"

namespace gestell {

/// An error if \p E names a pass that never ran on its file, or an opcode that
/// does not exist. \p Kernels are those of that file in \p R.
Error checkNames(const Expectation &E, const Report &R,
                 ArrayRef<const KernelReport *> Kernels);

} // namespace gestell

#endif
