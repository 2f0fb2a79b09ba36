// What Gestell knows of each SASS opcode.

#ifndef GESTELL_LIB_BINARY_OPCODES_H
#define GESTELL_LIB_BINARY_OPCODES_H

#include "gestell/Binary/Instruction.h"

namespace gestell {

/// Which of the leading operands are results.
enum class ResultRule : uint8_t {
  None,
  First,
  /// Any predicates, one register, and the carries straight after it.
  Value,
  /// One or two predicates.
  Test,
  /// All before the memory operand.
  Access,
  AllButLast,
  /// A predicate if there is one, and two registers.
  Texel,
};

/// How the modifiers give each operand's width.
enum class WidthRule : uint8_t {
  Single,
  /// Every register is a pair with .64, .S64 or .U64.
  Sized,
  Pairs,
  Multiply,
  IntToFloat,
  FloatToInt,
  FloatToFloat,
  Access,
  Matrix,
  WarpgroupMatrix,
  Texel,
  /// One of the few that follow no pattern: see setOddWidths.
  Odd,
};

struct OpcodeInfo {
  llvm::StringLiteral Name;
  Category Kind;
  Pipe Unit;
  Space Where;
  ResultRule Results;
  WidthRule Widths;
};

/// Null for an unknown opcode.
const OpcodeInfo *findOpcode(StringRef Name);

/// Marks the results of a parsed instruction, gives its operands their widths,
/// and lists the registers that it reads and writes.
void resolveOperands(Instruction &I);

} // namespace gestell

#endif
