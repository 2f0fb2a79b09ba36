// What the floating-point instructions compute, for one lane. Only branches and
// addresses use the results, so rounding modes and flushing are left out.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_FLOATARITHMETIC_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_FLOATARITHMETIC_H

#include "../Lanes/Arithmetic.h"

namespace gestell::lanes {

/// An instruction's opcode and modifiers, decoded once.
class FloatOperation {
public:
  explicit FloatOperation(const Instruction &I);

  bool isModelled() const { return Does != Function::None; }
  /// A source that is a floating-point literal is not read from \p In.
  ResultBits compute(const SourceBits &In) const;

private:
  enum class Function : uint8_t {
    None,
    Add,
    Multiply,
    MultiplyAdd,
    Extreme,
    Select,
    Compare,
    Convert,
    Round,
    ToInteger,
    FromInteger,
    Special
  };
  /// The upper word of a double is what MUFU.RCP64H takes and gives.
  enum class Format : uint8_t { Single, Double, UpperWord };

  void decodeConversion(const Instruction &I);
  double real(const SourceBits &In, unsigned Source) const;
  bool flag(const SourceBits &In, unsigned Source) const;
  uint64_t bitsOf(double Value) const;
  ResultBits compare(const SourceBits &In) const;
  uint64_t toInteger(double Value) const;
  double fromInteger(uint64_t Bits) const;

  ArrayRef<Operand> Sources;
  Function Does = Function::None;
  Format From = Format::Single;
  Format To = Format::Single;
  double (*Unary)(double) = nullptr;
  double Scale = 1;
  /// The orders of two values for which a comparison holds.
  uint8_t Orders = 0;
  uint8_t IntegerBits = 32;
  bool Unsigned = false;
  bool Saturates = false;
  bool ByOr = false;
};

} // namespace gestell::lanes

#endif
