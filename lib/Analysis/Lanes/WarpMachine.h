// Executes single instructions on the registers of a warp.

#ifndef GESTELL_LIB_ANALYSIS_LANES_WARPMACHINE_H
#define GESTELL_LIB_ANALYSIS_LANES_WARPMACHINE_H

#include "Trace.h"

namespace gestell::lanes {

/// How a condition parts the active lanes. One that data decides is in both.
struct Split {
  LaneMask True = 0;
  LaneMask False = 0;
  /// What it adds to the doubt to go on where no lane does; or NotReached.
  Doubt Otherwise = NotReached;
};

class WarpMachine {
public:
  WarpMachine(const Program &Code, Trace &Log, ValuePool &Pool)
      : Code(Code), Log(Log), Pool(Pool) {}

  /// Looks at the guard of \p I and, for a jump, at its predicate operand.
  Split test(const Instruction &I, const WarpState &State);
  /// Runs an instruction that does not change the flow of control.
  void execute(const Instruction &I, WarpState &State);
  /// Whether the lanes agree on all that \p I reads, its guard aside.
  bool readsUniform(const Instruction &I, const WarpState &State,
                    LaneMask Lanes) const;

private:
  struct Words {
    const LaneValue *Low;
    const LaneValue *High;
  };

  const LaneValue *read(Reg R);
  const LaneValue *readConstant(const Operand &Op, unsigned Word);
  const LaneValue *readSpecial(StringRef Name);
  Words read(const Operand &Op);
  Touch address(const Operand &Op);
  void write(Reg R, const LaneValue *Value);
  const LaneValue *opaque(bool Uniform, Reg R);
  void writeOpaque(bool Uniform);

  void dispatch();
  void compute(const Operation &Op);
  void writeResults(ArrayRef<ResultBits> Results, LaneMask Known, Terms From);
  void accessMemory();
  void loadConstant();
  void moveSpilled(const Touch &Slot);
  void shuffle();
  void vote();
  void unpackPredicates();
  void packPredicates();

  const Program &Code;
  Trace &Log;
  ValuePool &Pool;
  DenseMap<uint64_t, const LaneValue *> Constants;
  DenseMap<uint64_t, const LaneValue *> SpillSlots;

  // The instruction in hand.
  const Instruction *Inst = nullptr;
  WarpState *Warp = nullptr;
  const LaneValue *Guard = nullptr;
  Split Guarded;
  LaneMask Running = 0;
  Doubt Doubted = TakenPath;
};

} // namespace gestell::lanes

#endif
