// How the machine reads operands and conditions, and writes results.

#include "WarpMachine.h"
#include "llvm/ADT/bit.h"

using namespace gestell;
using namespace gestell::lanes;

static Doubt doubtOfOtherWay(Terms From) {
  if (!(From & ThreadTerm))
    return OtherArguments;
  // Where the thread's index alone decides, other warps are run instead. Where
  // one lane is meant, a whole warp would be a false picture.
  return From & SampledTerms && !(From & PinpointTerm) ? OtherThreads
                                                       : NotReached;
}

Split WarpMachine::test(const Instruction &I, const WarpState &State) {
  LaneMask Holds = AllLanes;
  LaneMask Fails = 0;
  Terms From = 0;
  bool Varies = false;
  auto Require = [&](Reg R, bool Inverted) {
    const LaneValue *Value = R.isVariable()
                                 ? State.Registers[WarpState::slotOf(R)]
                                 : Pool.uniform({1, 0});
    LaneMask Set =
        Inverted ? Value->Known & ~Value->nonZero() : Value->nonZero();
    Holds &= Set;
    Fails |= Value->Known & ~Set;
    From |= Value->From;
    Varies |= R.isVariable();
  };
  if (I.Guard)
    Require(I.Guard, I.GuardInverted);
  if (I.isBranch() || I.isExit() || I.isReturn())
    for (const Operand &Op : I.sources())
      if (Op.isPredicate())
        Require(Op.Base, Op.Inverted);

  Split Parts{State.Active & ~Fails, State.Active & ~Holds,
              Varies ? doubtOfOtherWay(From) : NotReached};
  Visits &Seen = Log.OfInstruction[I.index()];
  ++Seen.Tests;
  if (State.Active & Holds && State.Active & Fails)
    ++Seen.Splits;
  if (Parts.True & Parts.False && llvm::popcount(State.Active) > 1)
    Seen.TestsData = true;
  return Parts;
}

bool WarpMachine::readsUniform(const Instruction &I, const WarpState &State,
                               LaneMask Lanes) const {
  return llvm::all_of(I.Uses, [&](Reg R) {
    const LaneValue *Value = State.Registers[WarpState::slotOf(R)];
    if (I.isPredicated() && Value->IfGuard && Value->Guard == Guard &&
        Value->GuardInverted == I.GuardInverted)
      Value = Value->IfGuard;
    return R.isUniform() || Value->uniformity(Lanes) == Uniformity::Uniform;
  });
}

const LaneValue *WarpMachine::read(Reg R) {
  if (!R.isVariable())
    return Pool.uniform({R.isPredicate() ? 1U : 0U, 0});
  const LaneValue *Value = Warp->Registers[WarpState::slotOf(R)];
  bool SameGuard = Guard && Value->Guard == Guard &&
                   Value->GuardInverted == Inst->GuardInverted;
  return SameGuard ? Value->IfGuard : Value;
}

const LaneValue *WarpMachine::readConstant(const Operand &Op, unsigned Word) {
  const LaneValue *Index = read(Op.Base);
  if (Index->uniformity(Running) != Uniformity::Uniform)
    return Pool.unknown();
  uint32_t Offset =
      Index->Lanes[llvm::countr_zero(Running)] + Op.Value + 4 * Word;
  const LaneValue *&Value = Constants[uint64_t(Op.Bank) << 32 | Offset];
  if (!Value) {
    Sample S = Log.Where.constant(Code.Facts.kernel(), Code.Facts.launch(),
                                  Op.Bank, Offset & ~3U);
    Value = Pool.uniform({S.Value >> 8 * (Offset % 4), S.From});
  }
  return Value;
}

const LaneValue *WarpMachine::readSpecial(StringRef Name) {
  const World &Where = Log.Where;
  unsigned Axis = (Name.back() - 'X') % 3U;
  if (Name == "SRZ" || Name == "SR_CgaCtaId")
    return Pool.uniform({0, 0});
  if (Name.starts_with("SR_CTAID."))
    return Pool.uniform({Where.BlockIndex[Axis], BlockTerm});
  if (Name == "SR_TID" || Name == "SR_VIRTID")
    return Pool.unknown();

  LaneValue Value{{}, AllLanes, false, ThreadTerm};
  for (unsigned Lane = 0; Lane != WarpLanes; ++Lane) {
    std::optional<uint32_t> Bits = Where.laneRegister(Name, Lane);
    if (!Bits)
      return Pool.uniform(Where.data(Inst->index()));
    Value.Lanes[Lane] = *Bits;
  }
  return Pool.make(Value);
}

WarpMachine::Words WarpMachine::read(const Operand &Op) {
  const LaneValue *Zero = Pool.uniform({0, 0});
  bool Pair = Op.Width > 1;
  switch (Op.Kind) {
  case OperandKind::Register:
    return {read(Op.Base), Pair ? read(Op.Base.next()) : Zero};
  case OperandKind::Integer:
    return {Pool.uniform({uint32_t(Op.Value), 0}),
            Pair ? Pool.uniform({uint32_t(Op.Value >> 32), 0}) : Zero};
  case OperandKind::Constant:
    return {readConstant(Op, 0), Pair ? readConstant(Op, 1) : Zero};
  case OperandKind::Special:
    return {readSpecial(Op.Text), Zero};
  default:
    return {Pool.unknown(), Zero};
  }
}

Touch WarpMachine::address(const Operand &Op) {
  Touch At{{}, Running, AllLanes, Doubted};
  At.Addresses.fill(Op.Value);
  auto Add = [&](Reg R, uint64_t Factor) {
    const LaneValue *Value = read(R);
    At.Known &= Value->Known;
    At.From |= Value->From;
    for (unsigned Lane = 0; R.isVariable() && Lane != WarpLanes; ++Lane)
      At.Addresses[Lane] += Factor * Value->Lanes[Lane];
  };
  constexpr uint64_t UpperWord = uint64_t(1) << 32;
  Add(Op.Base, Op.Scale);
  Add(Op.Index, 1);
  if (Op.Width > 1)
    Add(Op.Base.next(), UpperWord);
  if (Op.IndexWidth > 1)
    Add(Op.Index.next(), UpperWord);
  if (Op.Width == 1 && Op.IndexWidth == 1)
    for (uint64_t &Address : At.Addresses)
      Address %= UpperWord;
  return At;
}

void WarpMachine::write(Reg R, const LaneValue *Value) {
  if (!R.isVariable())
    return;
  Uniformity Agreement = Value->uniformity(Running);
  Visits &Seen = Log.OfInstruction[Inst->index()];
  Seen.WritesDifferent |= Agreement == Uniformity::Divergent;
  Seen.WritesData |= Agreement == Uniformity::Unknown;

  const LaneValue *&Held = Warp->Registers[WarpState::slotOf(R)];
  if (!Guarded.False) {
    Held = Value;
    return;
  }
  // After a write under the opposite guard, nothing older is left.
  bool Completes =
      Held->Guard == Guard && Held->GuardInverted != Inst->GuardInverted;
  LaneValue Mixed =
      ValuePool::blend(*Value, Completes ? *Held->IfGuard : *Held, Guarded.True,
                       Guarded.True & Guarded.False);
  Mixed.From |= Guard->From & ~PinpointTerm;
  if (Value->Known && Guard != Pool.unknown()) {
    Mixed.Guard = Guard;
    Mixed.GuardInverted = Inst->GuardInverted;
    Mixed.IfGuard = Value;
  }
  Held = Pool.make(Mixed);
}

/// What \p R holds after an operation that is not modelled. Unknown predicates
/// are kept apart, so that one guard is not taken for another.
const LaneValue *WarpMachine::opaque(bool Uniform, Reg R) {
  if (!Uniform && !R.isUniform())
    return R.isPredicate() ? Pool.distinctUnknown() : Pool.unknown();
  return Pool.uniform(R.isPredicate() ? Sample{1, DataTerm}
                                      : Log.Where.data(Inst->index()));
}

void WarpMachine::writeOpaque(bool Uniform) {
  for (Reg R : Inst->Defs)
    write(R, opaque(Uniform, R));
}
