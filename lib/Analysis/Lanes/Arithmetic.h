// What the instructions that addresses and conditions are made of compute, for
// one lane. That is integer arithmetic, and the few floating-point steps with
// which ptxas divides integers.

#ifndef GESTELL_LIB_ANALYSIS_LANES_ARITHMETIC_H
#define GESTELL_LIB_ANALYSIS_LANES_ARITHMETIC_H

#include "gestell/Binary/Instruction.h"
#include <array>

namespace gestell::lanes {

constexpr unsigned MaxSources = 6;
/// The bits of each source, before any -, ~ or ! in front of it.
using SourceBits = std::array<uint64_t, MaxSources>;

struct ResultBits {
  uint64_t Value = 0;
  /// The predicates that it writes, in their order.
  std::array<bool, 2> Flags = {};
};

/// An instruction's opcode and modifiers, decoded once.
class Operation {
public:
  explicit Operation(const Instruction &I);

  bool isModelled() const { return Compute != nullptr; }
  /// A test for equality or its opposite.
  bool testsEquality() const;
  /// A funnel shift, whose second source is the distance.
  bool isShift() const { return Compute == &Operation::shift; }
  bool isFloatToInteger() const { return Compute == &Operation::toInteger; }
  bool isComparison() const { return Compute == &Operation::compare; }
  ResultBits compute(const SourceBits &In) const {
    return (this->*Compute)(In);
  }

private:
  using Function = ResultBits (Operation::*)(const SourceBits &) const;

  bool has(uint32_t Any) const { return (Modifiers & Any) != 0; }
  uint64_t modified(unsigned Source, uint64_t Bits) const;
  uint64_t term(const SourceBits &In, unsigned Source) const {
    return modified(Source, In[Source]);
  }
  int64_t extended(const SourceBits &In, unsigned Source) const;
  bool less(int64_t A, int64_t B) const;

  ResultBits move(const SourceBits &In) const;
  ResultBits add(const SourceBits &In) const;
  ResultBits multiplyAdd(const SourceBits &In) const;
  ResultBits shiftAdd(const SourceBits &In) const;
  ResultBits shift(const SourceBits &In) const;
  ResultBits logic(const SourceBits &In) const;
  ResultBits predicateLogic(const SourceBits &In) const;
  ResultBits compare(const SourceBits &In) const;
  ResultBits select(const SourceBits &In) const;
  ResultBits extreme(const SourceBits &In) const;
  ResultBits addExtreme(const SourceBits &In) const;
  ResultBits absolute(const SourceBits &In) const;
  ResultBits countBits(const SourceBits &In) const;
  ResultBits reverseBits(const SourceBits &In) const;
  ResultBits findLeading(const SourceBits &In) const;
  ResultBits permute(const SourceBits &In) const;
  ResultBits extend(const SourceBits &In) const;
  ResultBits mask(const SourceBits &In) const;
  ResultBits toFloat(const SourceBits &In) const;
  ResultBits toInteger(const SourceBits &In) const;
  ResultBits reciprocal(const SourceBits &In) const;

  Function Compute = nullptr;
  uint32_t Modifiers = 0;
  ArrayRef<Operand> Sources;
};

/// Which lane a SHFL reads.
class Shuffle {
public:
  explicit Shuffle(const Instruction &I)
      : Up(I.has("UP")), Down(I.has("DOWN")), Butterfly(I.has("BFLY")) {}

  /// Nothing if that is out of bounds; the lane then keeps its own value.
  std::optional<unsigned> source(int Lane, uint32_t Choice,
                                 uint32_t Bounds) const;

private:
  bool Up, Down, Butterfly;
};

/// The first bit of the byte that the suffix B0 to B3 names.
unsigned byteShift(StringRef Suffix);

} // namespace gestell::lanes

#endif
