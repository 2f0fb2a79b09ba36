// What the source says that the author asked for by name.

#ifndef GESTELL_LIB_CHECKS_SOURCETEXT_H
#define GESTELL_LIB_CHECKS_SOURCETEXT_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

/// The source line of an instruction, without its comment. Empty if it is not
/// known, or is in LLVM IR, MLIR or PTX, which name every type and rounding
/// whether or not the author cares.
StringRef codeOf(const KernelFacts &Facts, unsigned Index);

/// The names and the numbers in \p Code, in order.
SmallVector<StringRef, 16> wordsOf(StringRef Code);

/// Whether a name on an instruction's line is a variable that was declared
/// nearby with \p Type. Constants at file scope do not count.
bool usesVariableOfType(const KernelFacts &Facts, unsigned Index,
                        StringRef Type);

/// Whether a pragma before a loop asks for it to be unrolled.
bool asksToUnroll(const KernelFacts &Facts, unsigned LoopIndex);

/// Whether an instruction was inlined from a function whose name has \p Part.
bool comesFrom(const Instruction &I, StringRef Part);

/// The maths function that \p I is a part of, as the user spells it: "powf".
StringRef libraryName(const Instruction &I);

} // namespace gestell

#endif
