// Executes single instructions on the registers of a warp, with every value
// concrete. The lane analysis runs the same arithmetic with unknowns in it.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_INTERPRETER_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_INTERPRETER_H

#include "../Lanes/Values.h"
#include "Dependences.h"
#include "FloatArithmetic.h"
#include "Memory.h"

namespace gestell::lanes {

using LaneWords = std::array<uint32_t, WarpLanes>;

/// A register of a warp. A predicate is 0 or 1.
struct RegisterValue {
  LaneWords Lanes = {};
  bool Same = true;    ///< If set, all 32 lanes are equal.
  bool IsData = false; ///< It depends on made-up data.

  void fill(Sample Value);
};

/// The lanes in which a condition holds.
struct Condition {
  LaneMask Holds = AllLanes;
  bool IsData = false;
};

class Interpreter {
public:
  Interpreter(const KernelFacts &Facts, const Dependences &Flow, Launch &Used);

  void startBlock(Dim3 Index);
  /// Returns the lanes that have a thread. Accesses are recorded in \p Into.
  LaneMask startWarp(unsigned Warp, WarpRun &Into);

  /// Runs an instruction that does not change the flow of control.
  void execute(unsigned Inst, LaneMask Active) {
    if (Decoded[Inst].Does != Action::Nothing)
      dispatch(Inst, Active);
  }
  /// The guard of \p I and, for a jump, its predicate operand.
  Condition test(const Instruction &I) const;
  /// For each lane, the index that a jump through a table reads.
  const RegisterValue &tableIndex(const Instruction &I) const;

  Memory &memory() { return Held; }
  RegisterValue &operator[](Reg R) { return Registers[WarpState::slotOf(R)]; }
  /// From now on, keeps in \p Margin by how much the operands of a comparison
  /// differ.
  void watch(unsigned Inst, LaneWords *Margin) {
    Decoded[Inst].Margin = Margin;
  }
  bool isComparison(unsigned Inst) const {
    return Decoded[Inst].Integer && Decoded[Inst].Integer->isComparison();
  }

  /// For each access, the most lanes that made it at once.
  std::vector<uint8_t> MostLanes;

private:
  enum class Action : uint8_t {
    Nothing,
    Compute,
    Literal,
    Special,
    Constant,
    Access,
    Shuffle,
    Vote,
    Unpack,
    Pack,
    Opaque
  };
  struct DecodedInstruction {
    Action Does = Action::Nothing;
    bool Needed = false;
    bool Signed = false;
    bool Recorded = false;
    uint8_t Bytes = 0;
    uint16_t LastBuffer = MemoryUse::NoBuffer;
    Element Kind = Element::Unknown;
    uint32_t LimitAt = 0;
    uint32_t Literal = 0;
    /// Where the parameter is that its address starts from, in bank 0; or 0.
    uint32_t Pointer = 0;
    std::optional<Operation> Integer;
    std::optional<FloatOperation> Real;
    LaneWords *Margin = nullptr;
    /// The last pattern whose wavefronts were counted.
    std::unique_ptr<AccessPattern> Counted;
  };

  void decode(const Instruction &I, DecodedInstruction &D) const;
  void dispatch(unsigned Index, LaneMask Active);
  const RegisterValue &read(Reg R) const;
  Sample readScalar(const Operand &Op, unsigned Word) const;
  /// \p Spare holds the value of an operand that is not a register.
  const RegisterValue &read(const Operand &Op, RegisterValue &Spare) const;
  void write(Reg R, const RegisterValue &Value);
  void compute();
  void readSpecial();
  void shuffle();
  void vote();
  void unpackPredicates();
  void packPredicates();
  void writeOpaque();

  bool findAddresses(const Operand &Op, LaneAddresses &At) const;
  void loadConstant(MemoryUse &Use);
  void access(MemoryUse &Use);
  unsigned countWavefronts(const LaneAddresses &At);
  void wrapIntoBuffer(LaneAddresses &At);
  void load(const LaneAddresses &At, Space Where, Buffer *In);
  void store(const LaneAddresses &At, Space Where);
  void answerAtomic(const LaneAddresses &At);

  const KernelFacts &Facts;
  const Dependences &Flow;
  const bool HasSharedMemory;
  Memory Held;
  World Where;
  std::vector<DecodedInstruction> Decoded;
  std::vector<RegisterValue> Registers;
  RegisterValue Zero, True;
  std::array<RegisterValue, 4> Scratch;
  WarpRun *Log = nullptr;

  // The instruction in hand.
  const Instruction *Inst = nullptr;
  DecodedInstruction *Now = nullptr;
  LaneMask Running = 0;
  /// Some lanes that are alive keep their old values.
  bool IsPartial = false;
  bool GuardIsData = false;
  LaneMask Threads = 0;
};

} // namespace gestell::lanes

#endif
