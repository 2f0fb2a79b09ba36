// How the interpreter runs loads, stores and atomics, and what it records.

#include "Interpreter.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;
using namespace gestell::lanes;

/// Local memory lies apart from every buffer.
static constexpr uint64_t LocalMemoryBase = uint64_t(1) << 62;

bool gestell::usesMemory(const Instruction &I) {
  if (I.space() == Space::Constant)
    return I.pipe() == Pipe::Lsu;
  return I.accessesMemory() && I.space() != Space::Tensor && I.accessBytes() &&
         I.address();
}

/// Returns whether the addresses depend on made-up data.
bool Interpreter::findAddresses(const Operand &Op, LaneAddresses &At) const {
  const RegisterValue &Low = read(Op.Base);
  const RegisterValue &High =
      Op.isAddress() && Op.Width > 1 ? read(Op.Base.next()) : Zero;
  const RegisterValue &Index = read(Op.Index);
  uint64_t Added = Op.Value + Index.Lanes[0];
  if (Op.IndexWidth > 1)
    Added += uint64_t(read(Op.Index.next()).Lanes[0]) << 32;
  bool IsLong = Op.isAddress() && (Op.Width > 1 || Op.IndexWidth > 1);
  uint64_t Mask = llvm::maskTrailingOnes<uint64_t>(IsLong ? 64 : 32);
  for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
    At[Lane] = ((uint64_t(High.Lanes[Lane]) << 32) +
                uint64_t(Low.Lanes[Lane]) * Op.Scale + Added) &
               Mask;
  return Low.IsData || High.IsData || Index.IsData;
}

/// The distinct addresses of some lanes, and the most lanes that share one.
static std::pair<unsigned, unsigned> countAddresses(const LaneAddresses &At,
                                                    LaneMask Lanes) {
  unsigned Distinct = 0, Most = 0;
  for (; Lanes; ++Distinct) {
    uint64_t First = At[llvm::countr_zero(Lanes)];
    LaneMask Equal = 0;
    for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
      Equal |= LaneMask(At[Lane] == First) << Lane;
    Most = std::max<unsigned>(Most, llvm::popcount(Equal & Lanes));
    Lanes &= ~Equal;
  }
  return {Distinct, Most};
}

static uint32_t extendLoaded(uint32_t Word, unsigned Bytes, bool Signed) {
  if (Bytes >= 4)
    return Word;
  return Signed ? llvm::SignExtend32(Word, 8 * Bytes)
                : Word & llvm::maskTrailingOnes<uint32_t>(8 * Bytes);
}

void Interpreter::loadConstant(MemoryUse &Use) {
  const Operand *From = Inst->address();
  Use.Where = Space::Constant;
  Use.Lanes = llvm::popcount(Running);
  Use.Passes = 1;
  if (!From)
    return writeOpaque();
  LaneAddresses At;
  if (Now->Needed || From->Base.isVariable())
    Use.AddressIsData = findAddresses(*From, At);
  if (!read(From->Base).Same)
    Use.Passes = countAddresses(At, Running).first;
  if (!Now->Needed)
    return;
  if (Now->Kind == Element::Bound)
    Held.markBound(At[llvm::countr_zero(Running)]);
  for (auto [Word, R] : llvm::enumerate(Inst->Defs)) {
    RegisterValue Value{{}, Use.Passes == 1, Use.AddressIsData};
    for (LaneMask Rest = Running; Rest; Rest &= Value.Same ? 0 : Rest - 1) {
      unsigned Lane = llvm::countr_zero(Rest);
      Sample Read =
          Held.readConstant(From->Bank, At[Lane] + 4 * Word, Now->Kind);
      Value.IsData |= Read.From != 0;
      Value.Lanes[Lane] = extendLoaded(Read.Value, Now->Bytes, Now->Signed);
    }
    if (Value.Same)
      Value.Lanes.fill(Value.Lanes[llvm::countr_zero(Running)]);
    write(R, Value);
  }
}

/// L1 keeps global data in the same banks as shared memory.
unsigned Interpreter::countWavefronts(const LaneAddresses &At) {
  bool IsMatrix = Inst->isAny({"LDSM", "STSM"}) && Inst->data();
  constexpr unsigned RowsOfMatrix = 8;
  LaneMask Lanes =
      IsMatrix ? llvm::maskTrailingOnes<LaneMask>(
                     std::min(RowsOfMatrix * Inst->data()->Width, WarpLanes))
               : Running;
  // The count stays the same when all lanes move together.
  std::array<int64_t, WarpLanes> Offsets = {};
  uint64_t Origin = llvm::alignDown(At[llvm::countr_zero(Lanes)], BankBytes);
  for (LaneMask Rest = Lanes; Rest; Rest &= Rest - 1)
    Offsets[llvm::countr_zero(Rest)] =
        uint32_t(At[llvm::countr_zero(Rest)] - Origin);
  if (!Now->Counted)
    Now->Counted = std::make_unique<AccessPattern>(AccessPattern{
        true, Inst->isStore(), Inst->is("ATOMS") && !Inst->has("CAST"),
        IsMatrix, Now->Bytes});
  AccessPattern &P = *Now->Counted;
  if (P.Active != Lanes || P.Offsets != Offsets) {
    P.Active = Lanes;
    P.Offsets = Offsets;
    P.Actual = P.count().Actual;
  }
  return std::min(P.Actual, 255U);
}

/// A made-up index knows nothing of the size of what it indexes.
void Interpreter::wrapIntoBuffer(LaneAddresses &At) {
  auto Word = [&](uint32_t Offset) -> uint64_t {
    return Held.readConstant(0, Now->Pointer + Offset, Element::Unknown).Value;
  };
  const Buffer *In =
      Now->Pointer ? Held.bufferAt(Word(4) << 32 | Word(0)) : nullptr;
  if (!In || In->Bytes < SectorBytes)
    return;
  for (uint64_t &Address : At)
    if (Address - In->Address >= In->Bytes)
      Address = In->Address + (Address - In->Address) %
                                  llvm::alignDown(In->Bytes, SectorBytes);
}

void Interpreter::access(MemoryUse &Use) {
  LaneAddresses At;
  Use.AddressIsData = findAddresses(*Inst->address(), At);
  if (Use.AddressIsData)
    wrapIntoBuffer(At);
  Use.Lanes = llvm::popcount(Running);
  MostLanes[Inst->index()] = std::max(MostLanes[Inst->index()], Use.Lanes);
  uint64_t First = At[llvm::countr_zero(Running)];
  Use.Where = Inst->space();
  // A pointer that was loaded is made up, and as small as one to shared memory.
  if (Use.Where == Space::Generic)
    Use.Where = First >> 32       ? Space::Global
                : First >> 31     ? Space::Local
                : HasSharedMemory ? Space::Shared
                                  : Space::Global;
  if (Inst->isAtomic())
    Use.Contenders = countAddresses(At, Running).second;

  Buffer *In = nullptr;
  if (Use.Where == Space::Shared) {
    Use.Passes = countWavefronts(At);
  } else if (Use.Where == Space::Local) {
    // The lanes' words are interleaved, and a wide access takes several rows.
    unsigned Words = llvm::divideCeil(Now->Bytes, 4);
    LaneAddresses Placed;
    for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
      Placed[Lane] =
          LocalMemoryBase + (uint64_t(Where.Warp) << 40) +
          llvm::alignDown(uint32_t(At[Lane]), 4 * Words) * WarpLanes +
          4 * Words * Lane;
    Held.touch(Placed, Running, /*Writes=*/false, Use);
    Use.Passes = Use.Lines;
  } else {
    // An address that skipped trips may have missed a carry.
    if ((In = Held.bufferAt(First)))
      Now->LastBuffer = Held.indexOf(In);
    Use.Buffer = Now->LastBuffer;
    Held.touch(At, Running, !Inst->isLoad() && !Inst->isAsyncCopy(), Use);
    if (Use.Lines > 1)
      Use.Passes = std::max<unsigned>(Use.Passes, countWavefronts(At));
  }
  if (!Now->Needed || (!Inst->data() && !Inst->isAtomic()))
    return;
  if (Inst->isLoad())
    load(At, Use.Where, In);
  else if (Inst->isAtomic())
    answerAtomic(At);
  else if (Use.Where != Space::Global)
    store(At, Use.Where);
}

void Interpreter::load(const LaneAddresses &At, Space Where, Buffer *In) {
  // A small buffer is likely a struct, whose fields differ in kind.
  constexpr uint64_t LargestStruct = 1024;
  Element Kind = Now->Kind;
  if (Kind == Element::Bound && Where == Space::Global)
    Held.markBound(At[llvm::countr_zero(Running)]);
  if (In && (!In->Bytes || In->Bytes > LargestStruct ||
             Kind == Element::Offset || In->Holds == Element::Offset)) {
    if (In->Holds == Element::Unknown) {
      In->Holds = Kind;
      In->Limit =
          Now->LimitAt ? Held.readConstant(0, Now->LimitAt, Kind).Value : 0;
    }
    Kind = In->Holds;
  }
  const Operand &Data = *Inst->data();
  bool AddressIsData = Log->Accesses.back().AddressIsData;
  for (unsigned Word = 0; Word != Data.Width; ++Word) {
    RegisterValue Value{{}, false, AddressIsData};
    for (LaneMask Rest = Running; Rest; Rest &= Rest - 1) {
      unsigned Lane = llvm::countr_zero(Rest);
      uint64_t Address = At[Lane] + uint64_t(4) * Word;
      Sample Read = Where == Space::Global
                        ? Held.readGlobal(In, Address, Kind, Now->Bytes)
                        : Held.read(Where, Lane, Address, Kind, Now->Bytes);
      Value.IsData |= Read.From != 0;
      Value.Lanes[Lane] = extendLoaded(Read.Value, Now->Bytes, Now->Signed);
    }
    Value.Same = llvm::all_equal(Value.Lanes);
    write(Data.Base.next(Word), Value);
  }
}

void Interpreter::store(const LaneAddresses &At, Space Where) {
  const Operand &Data = *Inst->data();
  for (unsigned Word = 0; Word != Data.Width; ++Word) {
    const RegisterValue &Value = read(Data.Base.next(Word));
    for (LaneMask Rest = Running; Rest; Rest &= Rest - 1) {
      unsigned Lane = llvm::countr_zero(Rest);
      Held.write(Where, Lane, At[Lane] + uint64_t(4) * Word, Now->Bytes,
                 {Value.Lanes[Lane], Value.IsData});
    }
  }
}

/// A compare-and-swap succeeds in the first lane at each address, and so the
/// others try again. Any other atomic hands out small numbers, as a counter
/// does.
void Interpreter::answerAtomic(const LaneAddresses &At) {
  RegisterValue Wins{{}, false, true};
  for (LaneMask Rest = Running; Rest; Rest &= Rest - 1) {
    unsigned Lane = llvm::countr_zero(Rest);
    Wins.Lanes[Lane] = 1;
    for (LaneMask Before = Running & ~Rest; Before; Before &= Before - 1)
      if (At[llvm::countr_zero(Before)] == At[Lane])
        Wins.Lanes[Lane] = 0;
  }
  const Operand *Compared = Inst->has("CAS") ? Inst->data() : nullptr;
  bool SaysIfItWon = Inst->has("CAST");
  unsigned Word = 0;
  for (Reg R : Inst->Defs) {
    RegisterValue Value = Wins;
    for (unsigned Lane = 0;
         !R.isPredicate() && !SaysIfItWon && Lane != WarpLanes; ++Lane)
      Value.Lanes[Lane] = Compared
                              ? read(Compared->Base.next(Word)).Lanes[Lane] +
                                    1 - Wins.Lanes[Lane]
                          : Word ? 0
                                 : Lane;
    Word += R.isPredicate() ? 0 : 1;
    write(R, Value);
  }
}
