// The sample values. A round size is a multiple of every vector and tile, and
// the product of two large ones still fits in a signed word.

#include "World.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;
using namespace gestell::lanes;

static constexpr uint32_t OddSize = 31;
static constexpr uint32_t LargeSize = 24 * RoundSize;
static constexpr uint32_t LargeStep = RoundSize / 2;

Terms lanes::parameterTerm(uint32_t Offset) {
  return Terms(1) << Offset / 4 % ParameterTermCount;
}

LaneMask World::lanes() const {
  uint64_t Threads = uint64_t(Block[0]) * Block[1] * Block[2];
  uint64_t Before = std::min(Threads, uint64_t(Warp) * WarpLanes);
  return llvm::maskTrailingOnes<LaneMask>(
      std::min<uint64_t>(Threads - Before, WarpLanes));
}

uint32_t World::threadIndex(unsigned Lane, unsigned Axis) const {
  uint32_t Thread = Warp * WarpLanes + Lane;
  for (unsigned Inner = 0; Inner != Axis; ++Inner)
    Thread /= Block[Inner];
  return Thread % Block[Axis];
}

std::optional<uint32_t> World::laneRegister(StringRef Name,
                                            unsigned Lane) const {
  if (Name.starts_with("SR_TID."))
    return threadIndex(Lane, (Name.back() - 'X') % 3U);
  LaneMask Own = LaneMask(1) << Lane;
  return llvm::StringSwitch<std::optional<uint32_t>>(Name)
      .Case("SR_LANEID", Lane)
      .Case("SR_EQMASK", Own)
      .Case("SR_LTMASK", Own - 1)
      .Case("SR_LEMASK", Own | (Own - 1))
      .Case("SR_GEMASK", ~(Own - 1))
      .Case("SR_GTMASK", ~(Own | (Own - 1)))
      .Default(std::nullopt);
}

uint32_t World::size(unsigned Word) const {
  constexpr unsigned Distinct = 41;
  if (Odd)
    return OddSize;
  return Enlarged & parameterTerm(4 * Word)
             ? LargeSize + LargeStep * (Word % Distinct)
             : RoundSize;
}

Sample World::data(unsigned Name) const {
  // Two data that coincide in one world are unlikely to in the other.
  constexpr unsigned FewValues = 7;
  constexpr unsigned ManyValues = 37;
  if (Odd)
    return {OddSize + RoundSize * (Name % FewValues), DataTerm};
  return {Enlarged & DataTerm ? LargeSize + LargeStep * (Name % ManyValues)
                              : RoundSize * (1 + Name % FewValues),
          DataTerm};
}

/// A pointer keeps its sample, by which arrays are told apart and alignment is
/// tried.
static bool isPointer(const Kernel &K, const Launch &Given, uint32_t Offset) {
  constexpr uint64_t LowestAddress = uint64_t(1) << 40,
                     HighestAddress = uint64_t(1) << 48;
  if (const ArgumentField *Field = Given.fieldAt(K, Offset))
    return Field->Type == Scalar::Pointer;
  uint64_t Value = Given.givenAt(K, Offset & ~7U, 8).value_or(0);
  return Value >= LowestAddress && Value < HighestAddress;
}

Sample World::constant(const Kernel &K, const Launch &Given, unsigned Bank,
                       uint32_t Offset) const {
  unsigned Word = Offset / 4;
  constexpr unsigned LiteralBank = 2;
  if (Bank == LiteralBank && Word < K.Literals.size() / 4)
    return {llvm::support::endian::read32le(&K.Literals[Offset]), 0};
  if (Bank != 0)
    return data(Bank + Word);
  // The grid holds every sampled block. When sizes are large it is small, so
  // that a grid-stride loop makes many trips.

  constexpr uint32_t SmallGrid = 3;
  unsigned Axis = Word - K.blockDimOffset() / 4;
  if (Axis < Block.size())
    return {Block[Axis], 0};
  if (Axis < 2 * Block.size() && !Given.isGridAssumed())
    return {(*Given.Grid)[Axis - Block.size()], GridTerm};
  if (Axis < 2 * Block.size())
    return {Enlarged & GridTerm ? SmallGrid : UsualGrid, GridTerm};

  Sample Value = parameter(K, Offset);
  for (unsigned Byte = 0; Byte != 4 && !isPointer(K, Given, Offset); ++Byte)
    if (std::optional<uint64_t> Bits = Given.givenAt(K, Offset + Byte, 1))
      Value.Value = (Value.Value & ~(0xffU << 8 * Byte)) | uint32_t(*Bits)
                                                               << 8 * Byte;
  return Value;
}

Sample World::parameter(const Kernel &K, uint32_t Offset) const {
  unsigned Word = Offset / 4;
  unsigned Index = K.parameterAt(Offset);
  if (Index == NoIndex)
    return data(Word);
  const Parameter &P = K.Parameters[Index];
  Terms From = parameterTerm(Offset);
  if (P.Size == 8 && Offset != P.Offset)
    return {0, From};
  // Narrow parameters share a word: each byte is a flag, each half a size.
  if (P.Size == 1)
    return {Enlarged & From ? 0x03030303U : 0x01010101U, From};
  if (P.Size == 2)
    return {(size(Word) >> (Enlarged & From ? 1 : 0)) * 0x00010001U, From};
  return {size(Word), From};
}
