// What each kind of instruction does to the registers. Only those that the path
// or an address needs are computed.

#include "Interpreter.h"
#include "llvm/ADT/bit.h"

using namespace gestell;
using namespace gestell::lanes;

void RegisterValue::fill(Sample Value) {
  Lanes.fill(Value.Value);
  Same = true;
  IsData = Value.From != 0;
}

static LaneMask lanesSetIn(const RegisterValue &Value) {
  if (Value.Same)
    return Value.Lanes[0] ? AllLanes : 0;
  LaneMask Set = 0;
  for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
    Set |= LaneMask(Value.Lanes[Lane] != 0) << Lane;
  return Set;
}

Interpreter::Interpreter(const KernelFacts &Facts, const Dependences &Flow,
                         Launch &Used)
    : MostLanes(Facts.instructions().size()), Facts(Facts), Flow(Flow),
      HasSharedMemory(Facts.kernel().SharedBytes || Used.DynamicShared),
      Held(Facts.kernel(), Used), Where{*Used.Block},
      Decoded(Facts.instructions().size()), Registers(WarpState::Slots) {
  True.fill({1});
  for (const Instruction &I : Facts.instructions())
    decode(I, Decoded[I.index()]);
}

void Interpreter::decode(const Instruction &I, DecodedInstruction &D) const {
  D.Needed = Flow.isNeeded(I.index()) && !Facts.isCold(I.index());
  D.Recorded = usesMemory(I);
  if (D.Recorded || (D.Needed && I.space() == Space::Constant)) {
    D.Does = I.space() == Space::Constant ? Action::Constant : Action::Access;
    D.Bytes = I.accessBytes();
    D.Signed = D.Bytes < 4 && (I.has("S8") || I.has("S16"));
    const Operand *At = I.address();
    if (D.Needed && I.isLoad() && At && !(At->isConstant() && At->Bank == 0)) {
      DataUse Use = Flow.elementReadBy(I.index());
      D.Kind = Use.Kind;
      D.LimitAt = Use.LimitAt;
    }
    if (At && At->isAddress() && At->Width > 1)
      D.Pointer = Flow.sourceOf(I, At->Base.next()).SumWith & ~7U;
    return;
  }
  if (!D.Needed || I.Defs.empty() || I.isCall())
    return;
  D.Kind = elementTakenBy(I);
  D.Does = Action::Compute;
  if (Operation Op(I); Op.isModelled()) {
    D.Integer = Op;
  } else if (FloatOperation Op(I); Op.isModelled()) {
    D.Real = Op;
  } else if (std::optional<uint32_t> Bits = I.movedLiteral()) {
    D.Does = Action::Literal;
    D.Literal = *Bits;
  } else if (I.is("FCHK")) {
    // A division does not need its slow path.
    D.Does = Action::Literal;
  } else if (I.isAny({"SYNCS", "ELECT", "QSPC"})) {
    // A wait for a barrier succeeds.
    D.Does = Action::Literal;
    D.Literal = 1;
  } else {
    size_t Count = I.Operands.size();
    D.Does = I.lastOperand().Kind == OperandKind::Special ? Action::Special
             : I.is("SHFL") && Count == 5                 ? Action::Shuffle
             : I.isAny({"VOTE", "VOTEU"})                 ? Action::Vote
             : I.isAny({"R2P", "UR2UP"}) && Count == 3    ? Action::Unpack
             : I.isAny({"P2R", "UP2UR"}) && Count == 4    ? Action::Pack
                                                          : Action::Opaque;
  }
}

void Interpreter::startBlock(Dim3 Index) {
  Where.BlockIndex = Index;
  Held.startBlock();
}

LaneMask Interpreter::startWarp(unsigned Warp, WarpRun &Into) {
  Where.Warp = Warp;
  Held.startWarp();
  Log = &Into;
  return Threads = Where.lanes();
}

const RegisterValue &Interpreter::read(Reg R) const {
  if (!R.isVariable())
    return R.isPredicate() ? True : Zero;
  return Registers[WarpState::slotOf(R)];
}

Sample Interpreter::readScalar(const Operand &Op, unsigned Word) const {
  if (!Op.isConstant())
    return {uint32_t(Op.Value >> 32 * Word)};
  uint32_t Index = read(Op.Base).Lanes[llvm::countr_zero(Running)];
  return Held.readConstant(Op.Bank, Index + Op.Value + 4 * Word, Now->Kind);
}

const RegisterValue &Interpreter::read(const Operand &Op,
                                       RegisterValue &Spare) const {
  if (Op.isRegister())
    return read(Op.Base);
  Spare.fill(readScalar(Op, 0));
  return Spare;
}

void Interpreter::write(Reg R, const RegisterValue &Value) {
  if (!R.isVariable())
    return;
  RegisterValue &Into = (*this)[R];
  if (R.isUniform()) {
    Into.fill({Value.Lanes[llvm::countr_zero(Running)], Value.IsData});
  } else if (!IsPartial) {
    Into = Value;
  } else {
    for (LaneMask Rest = Running; Rest; Rest &= Rest - 1)
      Into.Lanes[llvm::countr_zero(Rest)] =
          Value.Lanes[llvm::countr_zero(Rest)];
    Into.Same = false;
    // Lanes that sit out a branch are not read before they are written again.
    Into.IsData = Value.IsData || (Into.IsData && Inst->isPredicated());
  }
  Into.IsData |= GuardIsData;
}

Condition Interpreter::test(const Instruction &I) const {
  Condition Found;
  auto Require = [&](Reg R, bool Inverted) {
    const RegisterValue &Value = read(R);
    Found.Holds &= Inverted ? ~lanesSetIn(Value) : lanesSetIn(Value);
    Found.IsData |= Value.IsData;
  };
  if (I.Guard)
    Require(I.Guard, I.GuardInverted);
  if (I.pipe() == Pipe::Control)
    for (const Operand &Op : I.sources())
      if (Op.isPredicate())
        Require(Op.Base, Op.Inverted);
  return Found;
}

const RegisterValue &Interpreter::tableIndex(const Instruction &I) const {
  return read(I.operand(0).Base);
}

void Interpreter::dispatch(unsigned Index, LaneMask Active) {
  Inst = &Facts.instruction(Index);
  Now = &Decoded[Index];
  Condition Guard = Inst->Guard ? test(*Inst) : Condition();
  Running = Active & Guard.Holds;
  IsPartial = Running != Threads;
  GuardIsData = Guard.IsData;
  MemoryUse Unrecorded;
  MemoryUse &Use = Now->Recorded ? Log->Accesses.emplace_back() : Unrecorded;
  if (!Running)
    return;
  switch (Now->Does) {
  case Action::Compute:
    return compute();
  case Action::Literal:
    Scratch[0].fill({Now->Literal});
    for (Reg R : Inst->Defs)
      write(R, Scratch[0]);
    return;
  case Action::Special:
    return readSpecial();
  case Action::Constant:
    return loadConstant(Use);
  case Action::Access:
    return access(Use);
  case Action::Shuffle:
    return shuffle();
  case Action::Vote:
    return vote();
  case Action::Unpack:
    return unpackPredicates();
  case Action::Pack:
    return packPredicates();
  case Action::Opaque:
  case Action::Nothing:
    return writeOpaque();
  }
}

void Interpreter::compute() {
  ArrayRef<Operand> Results = Inst->results();
  ArrayRef<Operand> Sources =
      ArrayRef(Inst->Operands).drop_front(Results.size());
  // The sources that differ by lane are read again for each.
  struct Varying {
    unsigned Source;
    const uint32_t *Low, *High;
  };
  SmallVector<Varying, MaxSources> ByLane;
  SourceBits Bits = {};
  bool IsData = false;
  for (auto [Source, Op] : llvm::enumerate(Sources)) {
    if (!Op.isRegister()) {
      Sample Low = readScalar(Op, 0),
             High = Op.Width > 1 ? readScalar(Op, 1) : Sample();
      IsData |= Low.From != 0;
      Bits[Source] = uint64_t(High.Value) << 32 | Low.Value;
      continue;
    }
    const RegisterValue &Low = read(Op.Base);
    const RegisterValue &High = Op.Width > 1 ? read(Op.Base.next()) : Zero;
    IsData |= Low.IsData || High.IsData;
    Bits[Source] = uint64_t(High.Lanes[0]) << 32 | Low.Lanes[0];
    if (!Low.Same || !High.Same)
      ByLane.push_back({unsigned(Source), Low.Lanes.data(), High.Lanes.data()});
  }

  // The value's two words, and the two flags.
  auto &Out = Scratch;
  auto ComputeLane = [&](unsigned Lane) {
    ResultBits Made =
        Now->Integer ? Now->Integer->compute(Bits) : Now->Real->compute(Bits);
    Out[0].Lanes[Lane] = uint32_t(Made.Value);
    Out[1].Lanes[Lane] = uint32_t(Made.Value >> 32);
    Out[2].Lanes[Lane] = uint32_t(Made.Flags[0]);
    Out[3].Lanes[Lane] = uint32_t(Made.Flags[1]);
    if (Now->Margin)
      (*Now->Margin)[Lane] = uint32_t(Bits[0] - Bits[1]);
  };
  if (ByLane.empty()) {
    ComputeLane(0);
    if (Now->Margin)
      Now->Margin->fill(Now->Margin->front());
  }
  for (LaneMask Rest = ByLane.empty() ? 0 : Running; Rest; Rest &= Rest - 1) {
    unsigned Lane = llvm::countr_zero(Rest);
    for (const Varying &In : ByLane)
      Bits[In.Source] = uint64_t(In.High[Lane]) << 32 | In.Low[Lane];
    ComputeLane(Lane);
  }

  auto Write = [&](Reg R, RegisterValue &Value) {
    if (!R.isVariable())
      return;
    if (ByLane.empty())
      Value.Lanes.fill(Value.Lanes[0]);
    Value.Same = ByLane.empty() || llvm::all_equal(Value.Lanes);
    Value.IsData = IsData;
    write(R, Value);
  };
  unsigned Flags = 0;
  for (const Operand &Result : Results) {
    Write(Result.Base, Result.isPredicate() ? Out[2 + Flags++ % 2] : Out[0]);
    if (!Result.isPredicate() && Result.Width > 1)
      Write(Result.Base.next(), Out[1]);
  }
}

/// Any register that is not modelled, such as a clock, reads as zero.
void Interpreter::readSpecial() {
  StringRef Name = Inst->lastOperand().Text;
  RegisterValue Value;
  if (Name.starts_with("SR_CTAID."))
    Value.fill({Where.BlockIndex[(Name.back() - 'X') % 3U]});
  else if (Where.laneRegister(Name, 0))
    for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
      Value.Lanes[Lane] = Where.laneRegister(Name, Lane).value_or(0);
  Value.Same = llvm::all_equal(Value.Lanes);
  for (auto [Position, R] : llvm::enumerate(Inst->Defs))
    write(R, Position == 0 ? Value : Zero);
}

void Interpreter::shuffle() {
  ArrayRef<Operand> Ops = Inst->Operands;
  const RegisterValue &Value = read(Ops[2], Scratch[0]);
  const RegisterValue &Choice = read(Ops[3], Scratch[1]);
  const RegisterValue &Bounds = read(Ops[4], Scratch[2]);
  Shuffle Exchange(*Inst);
  RegisterValue Valid{{}, false, Choice.IsData};
  RegisterValue Taken{{}, false, Choice.IsData || Value.IsData};
  for (int Lane = 0; Lane != WarpLanes; ++Lane) {
    std::optional<unsigned> Source =
        Exchange.source(Lane, Choice.Lanes[Lane], Bounds.Lanes[Lane]);
    Valid.Lanes[Lane] = uint32_t(Source.has_value());
    Taken.Lanes[Lane] = Value.Lanes[Source.value_or(Lane)];
  }
  write(Ops[0].Base, Valid);
  write(Ops[1].Base, Taken);
}

void Interpreter::vote() {
  const Operand &Asked = Inst->lastOperand();
  const RegisterValue &Value = read(Asked.Base);
  bool IsData = Value.IsData;
  LaneMask Yes =
      Running & (Asked.Inverted ? ~lanesSetIn(Value) : lanesSetIn(Value));
  bool Holds =
      Inst->has("ANY") ? Yes != 0 : Yes == Running || (Inst->has("EQ") && !Yes);
  for (Reg R : Inst->Defs) {
    Scratch[0].fill({R.isPredicate() ? uint32_t(Holds) : Yes, IsData});
    write(R, Scratch[0]);
  }
}

void Interpreter::unpackPredicates() {
  const Operand &Source = Inst->operand(1);
  for (Reg R : Inst->Defs) {
    RegisterValue Flag = read(Source, Scratch[0]);
    for (uint32_t &Lane : Flag.Lanes)
      Lane = Lane >> byteShift(Source.Suffix) >> R.Number % 8 & 1;
    write(R, Flag);
  }
}

void Interpreter::packPredicates() {
  ArrayRef<Operand> Ops = Inst->Operands;
  RegisterValue Bits = read(Ops[2], Scratch[0]);
  unsigned Shift = byteShift(Inst->Mnemonic.split('.').second);
  RegFile File =
      Ops[0].Base.isUniform() ? RegFile::UniformPredicate : RegFile::Predicate;
  for (uint8_t Number = 0; Number + 1 != WarpState::Predicates; ++Number) {
    if (!(Ops[3].Value >> Number & 1))
      continue;
    const RegisterValue &Flag = read(Reg{File, Number});
    Bits.Same &= Flag.Same;
    Bits.IsData |= Flag.IsData;
    for (auto [Word, Set] : llvm::zip_equal(Bits.Lanes, Flag.Lanes))
      Word = (Word & ~(1U << (Shift + Number))) | Set << (Shift + Number);
  }
  write(Ops[0].Base, Bits);
}

/// What is not modelled is data, which is equal in lanes whose inputs are.
void Interpreter::writeOpaque() {
  Element Kind = Inst->category() == Category::Integer ||
                         Inst->category() == Category::Warp
                     ? Element::Integer
                     : Element::Float;
  RegisterValue Value{{}, false, true};
  for (Reg R : Inst->Uses)
    for (auto [Sum, Word] : llvm::zip_equal(Value.Lanes, read(R).Lanes))
      Sum += Word;
  for (uint32_t &Word : Value.Lanes)
    Word = Held.madeUpWord(uint64_t(Word) * 8, Kind, 4);
  Scratch[0].fill({0, DataTerm});
  for (Reg R : Inst->Defs)
    write(R, R.isPredicate() ? Scratch[0] : Value);
}
