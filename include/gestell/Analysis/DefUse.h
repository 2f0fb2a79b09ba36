// Static single assignment over SASS: each write of a register is a value, and
// values merge where paths meet.

#ifndef GESTELL_ANALYSIS_DEFUSE_H
#define GESTELL_ANALYSIS_DEFUSE_H

#include "gestell/Analysis/ControlFlow.h"

namespace gestell {

class Liveness;

enum class ValueKind : uint8_t {
  Entry, ///< What the register holds when the body or a subroutine starts.
  Def,   ///< Written by Inst. A call writes what its callee may change.
  Merge, ///< A phi at the start of Block.
};

struct RegValue {
  ValueKind Kind = ValueKind::Entry;
  Reg Register;
  unsigned Inst = NoIndex;
  unsigned Block = NoIndex;
  /// For a guarded write: the value that stays when the guard is false.
  /// NoIndex if the write is certain, or if nothing can read the old value.
  unsigned Previous = NoIndex;
  /// For a merge: one value for each of its block's predecessors, in order;
  /// in the first block of a subroutine, then the Entry value.
  SmallVector<unsigned, 2> Inputs;
  /// The instructions that read this very value.
  SmallVector<unsigned, 2> Readers;
  /// The values that have it as an input or as Previous.
  SmallVector<unsigned, 1> FlowsInto;
};

class DefUse {
public:
  DefUse(const Kernel &K, const ControlFlow &Flow, const Liveness &Live);

  ArrayRef<RegValue> values() const { return Values; }
  const RegValue &value(unsigned Index) const { return Values[Index]; }
  /// The values that an instruction reads and writes. For a call, they
  /// summarise its callee. Empty in unreachable code.
  ArrayRef<unsigned> reads(unsigned Inst) const;
  ArrayRef<unsigned> writes(unsigned Inst) const;
  ArrayRef<unsigned> merges(unsigned Block) const { return Merges[Block]; }
  /// The one of those in \p R, or NoIndex.
  unsigned valueRead(unsigned Inst, Reg R) const;
  unsigned valueWritten(unsigned Inst, Reg R) const;

  /// The instructions that may have written a value, through merges and
  /// guarded writes, in address order.
  SmallVector<unsigned, 4> definitions(unsigned Value) const;
  /// Those for the \p R that \p Inst reads.
  SmallVector<unsigned, 4> definitions(unsigned Inst, Reg R) const;
  /// The only instruction that can have written the \p R that \p Inst reads,
  /// or NoIndex. A guarded write counts if \p Inst has the same guard.
  unsigned uniqueDefinition(unsigned Inst, Reg R) const;
  /// The instructions that may read what \p Inst writes, through merges and
  /// guarded writes, in address order.
  SmallVector<unsigned, 4> users(unsigned Inst) const;
  /// The value in \p R just before \p Inst, if it is live there; or NoIndex.
  unsigned valueBefore(unsigned Inst, Reg R) const;
  /// The 32 bits of a value that is a literal, through moves.
  std::optional<uint32_t> constant(unsigned Value) const;

private:
  friend class DefUseBuilder;
  struct Range {
    unsigned Begin = 0;
    unsigned Size = 0;
  };

  const Kernel &K;
  const ControlFlow &Flow;
  std::vector<RegValue> Values;
  std::vector<unsigned> Accesses;
  std::vector<Range> Reads, Writes;
  std::vector<SmallVector<unsigned, 2>> Merges;
  /// The Entry values, by their block and register.
  DenseMap<std::pair<unsigned, unsigned>, unsigned> AtEntry;
};

} // namespace gestell

#endif
