// The syntax of one SASS instruction, as nvdisasm prints it.

#ifndef GESTELL_LIB_BINARY_SASSSYNTAX_H
#define GESTELL_LIB_BINARY_SASSSYNTAX_H

#include "gestell/Binary/Instruction.h"

namespace gestell {

/// Reads "0x1f" or "-0x1f".
bool parseHex(StringRef Text, int64_t &Value);

/// Fills the guard, opcode and operands of \p I from its Text. It has no Info
/// if the opcode is unknown or an operand is malformed or missing.
void parseInstruction(Instruction &I);

} // namespace gestell

#endif
