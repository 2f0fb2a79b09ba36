// What each kind of instruction does to the lanes. Memory is not modelled: a
// load from one address gives a sample, and one from many gives "unknown".

#include "WarpMachine.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace gestell;
using namespace gestell::lanes;

void WarpMachine::execute(const Instruction &I, WarpState &State) {
  Inst = &I;
  Warp = &State;
  Guard =
      I.isPredicated() ? State.Registers[WarpState::slotOf(I.Guard)] : nullptr;
  Guarded = I.Guard ? test(I, State) : Split{State.Active};
  if (!Guarded.True && Guarded.Otherwise == NotReached)
    return;
  Running = Guarded.True ? Guarded.True : State.Active;
  Doubted = State.Doubted + (Guarded.True ? 0 : Guarded.Otherwise);
  Log.OfInstruction[I.index()].noteRun(Doubted, Running);
  dispatch();
}

void WarpMachine::dispatch() {
  const Instruction &I = *Inst;
  if (const Operation &Op = Code.Operations[I.index()]; Op.isModelled())
    return compute(Op);
  switch (I.category()) {
  case Category::Load:
  case Category::Store:
  case Category::Atomic:
  case Category::AsyncCopy:
    return I.space() == Space::Constant ? loadConstant() : accessMemory();
  case Category::Half:
    if (std::optional<uint32_t> Bits = I.movedLiteral())
      return write(I.operand(0).Base, Pool.uniform({*Bits, 0}));
    break;
  case Category::Predicate:
    if (I.isAny({"R2P", "UR2UP"}) && I.Operands.size() == 3)
      return unpackPredicates();
    if (I.isAny({"P2R", "UP2UR"}) && I.Operands.size() == 4)
      return packPredicates();
    break;
  case Category::Warp:
    if (I.is("SHFL") && I.Operands.size() == 5)
      return shuffle();
    if (I.isAny({"VOTE", "VOTEU"}) && !I.Operands.empty())
      return vote();
    if (I.is("ELECT") && !I.Operands.empty()) {
      writeOpaque(true);
      LaneValue First{{}, AllLanes, false, ThreadTerm};
      First.Lanes[llvm::countr_zero(Running)] = 1;
      return write(I.operand(0).Base, Pool.make(First));
    }
    return writeOpaque(false);
  case Category::Misc:
    if (I.Operands.size() == 2 && I.operand(1).Kind == OperandKind::Special) {
      Words Value = read(I.operand(1));
      for (auto [Position, R] : llvm::enumerate(I.Defs))
        write(R, Position == 0 ? Value.Low : Value.High);
      return;
    }
    break;
  case Category::Tensor:
  case Category::Unknown:
    return writeOpaque(false);
  default:
    break;
  }
  if (!I.Defs.empty())
    writeOpaque(readsUniform(I, *Warp, Running));
}

void WarpMachine::compute(const Operation &Op) {
  SmallVector<Words, MaxSources> In;
  LaneMask Known = AllLanes;
  Terms From = 0;
  bool Same = true;
  for (const Operand &Source : Inst->sources()) {
    const Words &Value = In.emplace_back(read(Source));
    Known &= Value.Low->Known & Value.High->Known;
    From |= Value.Low->From | Value.High->From;
    Same &= Value.Low->Same && Value.High->Same;
  }
  if (!(Known & Running))
    return writeOpaque(false);
  // A sample is a size. As a float it is a denormal, and means nothing.
  if (Op.isFloatToInteger() && From & SampledTerms &&
      std::fpclassify(llvm::bit_cast<float>(In[0].Low->Lanes[0])) ==
          FP_SUBNORMAL)
    return writeOpaque(Same);
  // As the distance of a shift, it stands for the shift that multiplies by it.
  constexpr uint32_t LongestShift = 255;
  if (const LaneValue *By = Op.isShift() ? In[1].Low : nullptr;
      By && By->Same && By->From & SampledTerms && By->Lanes[0] > LongestShift)
    In[1].Low = Pool.uniform({llvm::Log2_32(By->Lanes[0]), By->From});
  if (!Same && Op.testsEquality() && !(In[0].Low->Same && In[1].Low->Same))
    From |= PinpointTerm;

  std::array<ResultBits, WarpLanes> Results;
  unsigned Count = Same ? 1 : WarpLanes;
  SourceBits Bits = {};
  for (unsigned Lane = 0; Lane != Count; ++Lane) {
    uint64_t *Next = Bits.data();
    for (const Words &Value : In)
      *Next++ =
          uint64_t(Value.High->Lanes[Lane]) << 32 | Value.Low->Lanes[Lane];
    Results[Lane] = Op.compute(Bits);
  }
  writeResults(ArrayRef(Results).take_front(Count), Known, From);
}

void WarpMachine::writeResults(ArrayRef<ResultBits> Results, LaneMask Known,
                               Terms From) {
  auto Write = [&](Reg R, auto Part) {
    if (!R.isVariable())
      return;
    Terms Kept = R.isPredicate() ? From : From & ~PinpointTerm;
    if (Results.size() == 1)
      return write(R, Pool.uniform({Part(Results[0]), Kept}));
    LaneValue Value{{}, Known, false, Kept};
    llvm::transform(Results, Value.Lanes.begin(), Part);
    write(R, Pool.make(Value));
  };
  unsigned Flags = 0;
  for (const Operand &Result : Inst->results()) {
    if (Result.isPredicate()) {
      unsigned Flag = Flags++ % 2;
      Write(Result.Base,
            [&](const ResultBits &R) { return uint32_t(R.Flags[Flag]); });
      continue;
    }
    Write(Result.Base, [](const ResultBits &R) { return uint32_t(R.Value); });
    if (Result.Width > 1)
      Write(Result.Base.next(),
            [](const ResultBits &R) { return uint32_t(R.Value >> 32); });
  }
}

void WarpMachine::loadConstant() {
  const Operand *From = Inst->address();
  if (!From || !From->isConstant())
    return writeOpaque(false);
  SmallVector<const LaneValue *, 4> Loaded;
  for (unsigned Word = 0; Word != Inst->Defs.size(); ++Word)
    Loaded.push_back(readConstant(*From, Word));
  unsigned Bits = 8 * Inst->accessBytes();
  for (auto [R, Value] : llvm::zip_equal(Inst->Defs, Loaded)) {
    if (Bits < 32 && Value->Same) {
      uint32_t Part = Value->Lanes[0] & llvm::maskTrailingOnes<uint32_t>(Bits);
      if (Inst->has("S8") || Inst->has("S16"))
        Part = llvm::SignExtend32(Part, Bits);
      Value = Pool.uniform({Part, Value->From});
    }
    write(R, Value);
  }
}

void WarpMachine::accessMemory() {
  const Instruction &I = *Inst;
  for (unsigned Site = Code.FirstSite[I.index()];
       Site != Code.FirstSite[I.index() + 1]; ++Site)
    Log.OfSite[Site].push_back(address(*Code.Sites[Site].Address));
  if (I.IsSpill && I.address() && I.data())
    return moveSpilled(address(*I.address()));
  // One address in local memory is another word for each lane, and a generic
  // address may be a local one.
  bool OneWord = I.isLoad() && !I.is("LDSM") &&
                 (I.space() == Space::Global || I.space() == Space::Shared);
  if (!I.Defs.empty())
    writeOpaque(llvm::popcount(Running) == 1 ||
                (OneWord && readsUniform(I, *Warp, Running)));
}

void WarpMachine::moveSpilled(const Touch &Slot) {
  const Operand &Data = *Inst->data();
  for (unsigned Word = 0; Word != Data.Width; ++Word) {
    auto Address = uint32_t(Slot.Addresses[0] + uint64_t(4) * Word);
    const LaneValue *&Held =
        SpillSlots.try_emplace(Address, Pool.unknown()).first->second;
    if (Inst->isLoad())
      write(Data.Base.next(Word), Held);
    else if (Doubted == TakenPath || Held == Pool.unknown())
      Held = Pool.make(
          ValuePool::blend(*read(Data.Base.next(Word)), *Held, Running, 0));
  }
}

void WarpMachine::shuffle() {
  ArrayRef<Operand> Ops = Inst->Operands;
  const LaneValue *Value = read(Ops[2]).Low;
  const LaneValue *Choice = read(Ops[3]).Low;
  const LaneValue *Bounds = read(Ops[4]).Low;
  Shuffle Exchange(*Inst);
  LaneValue From{{}, Choice->Known & Bounds->Known};
  LaneValue Valid{{}, From.Known, false, ThreadTerm | Choice->From};
  LaneValue Taken{{}, 0, false, Value->From | Choice->From};
  for (int Lane = 0; Lane != WarpLanes; ++Lane) {
    std::optional<unsigned> Source =
        Exchange.source(Lane, Choice->Lanes[Lane], Bounds->Lanes[Lane]);
    Valid.Lanes[Lane] = uint32_t(Source.has_value());
    From.Lanes[Lane] = Source.value_or(Lane);
    Taken.Lanes[Lane] = Value->Lanes[From.Lanes[Lane]];
    Taken.Known |= (Value->Known >> From.Lanes[Lane] & 1) << Lane;
  }
  Taken.Known &= From.Known;
  bool Broadcast = From.uniformity(Running) == Uniformity::Uniform;
  write(Ops[0].Base, Pool.make(Valid));
  write(Ops[1].Base, Value->Same ? Value
                     : Broadcast && Running & ~Taken.Known
                         ? opaque(true, Ops[1].Base)
                         : Pool.make(Taken));
}

void WarpMachine::vote() {
  const Operand &Asked = Inst->lastOperand();
  const LaneValue *Value = read(Asked.Base);
  if (Running & ~Value->Known)
    return writeOpaque(true);
  LaneMask Yes =
      Running & (Asked.Inverted ? ~Value->nonZero() : Value->nonZero());
  bool Holds =
      Inst->has("ANY") ? Yes != 0 : Yes == Running || (Inst->has("EQ") && !Yes);
  for (Reg R : Inst->Defs)
    write(R, Pool.uniform({R.isPredicate() ? uint32_t(Holds) : Yes,
                           Value->From & ~PinpointTerm}));
}

void WarpMachine::unpackPredicates() {
  const Operand &Source = Inst->operand(1);
  const LaneValue *Bits = read(Source).Low;
  for (Reg R : Inst->Defs) {
    LaneValue Flag{Bits->Lanes, Bits->Known, false, Bits->From};
    for (uint32_t &Lane : Flag.Lanes)
      Lane = Lane >> byteShift(Source.Suffix) >> R.Number % 8 & 1;
    write(R, Flag.Known ? Pool.make(Flag) : opaque(false, R));
  }
}

void WarpMachine::packPredicates() {
  ArrayRef<Operand> Ops = Inst->Operands;
  const LaneValue *Rest = read(Ops[2]).Low;
  LaneValue Bits{Rest->Lanes, Rest->Known, false, Rest->From};
  unsigned Shift = byteShift(Inst->Mnemonic.split('.').second);
  RegFile File =
      Ops[0].Base.isUniform() ? RegFile::UniformPredicate : RegFile::Predicate;
  for (uint8_t Number = 0; Number + 1 != WarpState::Predicates; ++Number) {
    if (!(Ops[3].Value >> Number & 1))
      continue;
    const LaneValue *Flag = read(Reg{File, Number});
    Bits.Known &= Flag->Known;
    Bits.From |= Flag->From & ~PinpointTerm;
    for (auto [Word, Set] : llvm::zip_equal(Bits.Lanes, Flag->Lanes))
      Word = (Word & ~(1U << (Shift + Number))) | Set << (Shift + Number);
  }
  write(Ops[0].Base, Bits.Known ? Pool.make(Bits) : opaque(false, Ops[0].Base));
}
