// Which registers hold a value that is still needed, at each instruction.

#ifndef GESTELL_ANALYSIS_LIVENESS_H
#define GESTELL_ANALYSIS_LIVENESS_H

#include "gestell/Analysis/ControlFlow.h"
#include "llvm/ADT/BitVector.h"

namespace gestell {

/// A set of registers, by Reg::id().
using RegSet = llvm::BitVector;

class Liveness {
public:
  Liveness(const Kernel &K, const ControlFlow &Flow);

  const RegSet &liveIn(unsigned Block) const { return LiveIn[Block]; }
  RegSet liveBefore(unsigned Inst) const;
  /// The general registers live just before an instruction. In a subroutine,
  /// without those that only its callers need.
  unsigned count(unsigned Inst) const { return Counts[Inst]; }
  /// The first instruction with the highest count; NoIndex if there is none.
  unsigned peak() const { return Peak; }

  /// The instruction's Uses and Defs; for a call, those of its callee too.
  ArrayRef<Reg> uses(unsigned Inst) const;
  ArrayRef<Reg> defs(unsigned Inst) const;
  /// Whether \p Inst may leave the old value in \p R for something to read.
  bool keepsOldValue(unsigned Inst, Reg R) const;

private:
  friend class LivenessBuilder;
  /// What a call or a return reads and writes.
  struct CallEffect {
    SmallVector<Reg, 8> Uses, Defs;
    /// The defs that some path through the callee leaves alone.
    SmallVector<Reg, 8> Uncertain;
  };

  const CallEffect *effectOf(unsigned Inst) const;
  RegSet liveOut(unsigned Block) const;

  const Kernel &K;
  const ControlFlow &Flow;
  std::vector<RegSet> LiveIn;
  std::vector<uint16_t> Counts;
  DenseMap<unsigned, CallEffect> Calls;
  /// For each instruction, the defs that keep their old value.
  std::vector<SmallVector<Reg, 4>> Kept;
  unsigned Peak = NoIndex;
};

} // namespace gestell

#endif
