// The words of PTX that name types and spaces, without their leading dot.

#ifndef GESTELL_LIB_BINARY_PTXTYPES_H
#define GESTELL_LIB_BINARY_PTXTYPES_H

#include "gestell/Binary/Instruction.h"

namespace gestell {

/// 32 for "f32" and "f16x2"; 0 for what is no type.
unsigned ptxTypeBits(StringRef Type);
/// 4 for "v4"; 1 for what is no vector.
unsigned ptxVectorLength(StringRef Part);
/// None for what is no space of data.
Space ptxSpace(StringRef Part);

} // namespace gestell

#endif
