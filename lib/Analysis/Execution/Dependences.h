// What each value of a kernel is computed from, and which instructions decide
// its path and its addresses.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_DEPENDENCES_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_DEPENDENCES_H

#include "../Lanes/World.h"
#include "gestell/Analysis/KernelFacts.h"

namespace gestell::lanes {

/// With BlockTerm: the axis of the block's index, from 0.
constexpr unsigned FirstAxisTerm = 61;

/// Where one word comes from.
struct WordSource {
  Terms From = 0;
  /// The offset in constant bank 0 of the word that it is a copy of, and of one
  /// that it is a sum with; or 0.
  uint32_t CopyOf = 0;
  uint32_t SumWith = 0;
};

/// How the code goes on to use what an instruction reads from memory.
struct DataUse {
  Element Kind = Element::Unknown;
  /// For an index: where in constant bank 0 the limit is that it is held to; or
  /// 0.
  uint32_t LimitAt = 0;
};

class Dependences {
public:
  explicit Dependences(const KernelFacts &Facts);

  /// Of one word of a register or a constant that \p I reads.
  WordSource sourceOf(const Instruction &I, const Operand &Op,
                      unsigned Word = 0) const;
  WordSource sourceOf(const Instruction &I, Reg R) const;
  /// Whether a branch or an address depends on what the instruction writes.
  /// Nothing else has to be computed to follow a warp.
  bool isNeeded(unsigned Inst) const { return Needed[Inst]; }
  DataUse elementReadBy(unsigned Inst) const;

private:
  bool isFlag(unsigned Inst) const;
  bool spansTwoWords(unsigned Load, unsigned User) const;
  DataUse integerReadBy(unsigned Inst) const;
  bool propagate(const Instruction &I);
  Terms termsOf(const Instruction &I) const;
  void findNeeded();

  const KernelFacts &Facts;
  const DefUse &Values;
  std::vector<WordSource> Sources;
  std::vector<bool> Needed;
};

/// The successor that a block always takes because its others are cold, or
/// NoIndex.
unsigned onlyWarmSuccessor(const KernelFacts &Facts, const Block &B);

/// How \p I takes the values that it reads; Unknown if it only moves them.
Element elementTakenBy(const Instruction &I);

} // namespace gestell::lanes

#endif
