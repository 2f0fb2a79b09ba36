// What an instruction does, in terms that survive register allocation and
// scheduling. Diffs compare these.

#ifndef GESTELL_LIB_DRIVER_DESCRIBEOPERATION_H
#define GESTELL_LIB_DRIVER_DESCRIBEOPERATION_H

#include "gestell/Binary/Kernel.h"
#include "gestell/Report/Kernel.h"

namespace gestell {

/// Sets \p R's Job and Literals from \p I, an instruction of \p K.
void describeOperation(const Kernel &K, const Instruction &I,
                       InstructionReport &R);

} // namespace gestell

#endif
