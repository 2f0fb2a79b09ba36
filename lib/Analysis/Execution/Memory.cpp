// Made-up data, and the reuse of sectors.

#include "Memory.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;
using namespace gestell::lanes;

/// More than the sectors of any L1 cache, and a power of two.
static constexpr size_t RememberedSectors = 1 << 14;

/// Fibonacci hashing, twice over so that every bit of the result is mixed.
static uint32_t scramble(uint64_t Bits) {
  constexpr uint64_t Golden = 0x9e3779b97f4a7c15;
  Bits *= Golden;
  return uint32_t((Bits ^ Bits >> 32) * Golden >> 32);
}

void Memory::markBound(uint64_t Address) {
  constexpr size_t MostBounds = 16;
  auto &Bounds = Used.Sample->Bounds;
  if (Bounds.size() < MostBounds && !llvm::is_contained(Bounds, Address))
    Bounds.push_back(Address);
}

uint32_t Memory::madeUpWord(uint64_t Address, Element Kind,
                            unsigned Bytes) const {
  // Small enough to be a count or an index, large enough to differ by lane.
  constexpr uint32_t IntegerRange = 256;
  // Positive as an integer, and below 1 as a half.
  constexpr uint32_t ShortRange = 0x3c00;
  constexpr double LeastReal = 0.01;
  uint32_t Random = scramble(Address);
  bool IsUpperWord = Address % 8 == 4;
  double Real = LeastReal + Random * 0x1p-32;
  if (Kind == Element::Flag)
    return Bytes == 1 ? Random % 2 : Random & 0x01010101;
  if (Bytes < 4)
    return Random % (Bytes == 1 ? IntegerRange / 2 : ShortRange);
  switch (Kind) {
  case Element::Offset:
  case Element::Integer:
  case Element::Bound:
    if (llvm::is_contained(Used.Sample->Bounds, Address))
      return std::min<uint64_t>(Used.blocks() * Used.threads(), INT32_MAX);
    return Bytes == 8 && IsUpperWord ? 0 : Random % IntegerRange;
  case Element::Index:
    return Bytes == 8 && IsUpperWord ? 0 : Random % IndexRange;
  case Element::Double:
    return IsUpperWord ? llvm::bit_cast<uint64_t>(Real) >> 32 : Random;
  case Element::Flag:
  case Element::Float:
  case Element::Unknown:
    break;
  }
  return llvm::bit_cast<uint32_t>(float(Real));
}

/// The words of bank 0 that nobody sets are zero. So the windows of shared and
/// local memory start at 0, and the stack grows down from 4 GiB.
Memory::Memory(const Kernel &K, Launch &Used)
    : K(K), Used(Used), Bank0(K.blockDimOffset() + 2 * sizeof(Dim3)),
      Visits(RememberedSectors) {
  assert(Used.Block && Used.Grid && Used.Sample &&
         "the launch must be complete");
  // An index spans the largest buffer, or a million words if no size is known.
  uint64_t Largest = 0;
  for (const Buffer &B : Used.Buffers)
    Largest = std::max(Largest, B.Bytes / 4);
  IndexRange = Largest ? std::min<uint64_t>(Largest, INT32_MAX) : 1 << 20;
  uint8_t *Extent = &Bank0[K.blockDimOffset()];
  for (unsigned Value : llvm::concat<unsigned>(*Used.Block, *Used.Grid))
    llvm::support::endian::writeNext<uint32_t, llvm::endianness::little>(Extent,
                                                                         Value);
  for (auto [P, Value] : llvm::zip_equal(K.Parameters, Used.Arguments)) {
    Bank0.resize(std::max<size_t>(Bank0.size(), P.Offset + Value.Bytes.size()));
    for (auto [Index, Byte] : llvm::enumerate(Value.Bytes))
      Bank0[P.Offset + Index] = Byte.Value;
  }
}

void Memory::startBlock() {
  SharedWords.clear();
  FirstWarpOfBlock = Warp + 1;
}

void Memory::startWarp() {
  LocalWords.clear();
  ++Warp;
  Now = {};
}

Buffer *Memory::bufferAt(uint64_t Address) {
  constexpr uint64_t LargestBuffer = uint64_t(1) << 40;
  auto After = llvm::partition_point(
      Used.Buffers, [&](const Buffer &B) { return B.Address <= Address; });
  if (After == Used.Buffers.begin())
    return nullptr;
  Buffer &B = After[-1];
  return Address - B.Address < (B.Bytes ? B.Bytes : LargestBuffer) ? &B
                                                                   : nullptr;
}

uint16_t Memory::indexOf(const Buffer *B) const {
  return B ? std::min<size_t>(B - Used.Buffers.data(), MemoryUse::NoBuffer)
           : MemoryUse::NoBuffer;
}

static uint32_t wordIn(ArrayRef<uint8_t> Bytes, uint64_t Offset) {
  uint32_t Word = 0;
  for (unsigned Byte = 0; Byte != 4 && Offset + Byte < Bytes.size(); ++Byte)
    Word |= uint32_t(Bytes[Offset + Byte]) << 8 * Byte;
  return Word;
}

Sample Memory::readConstant(unsigned Bank, uint32_t Address,
                            Element Kind) const {
  constexpr unsigned LiteralBank = 2;
  constexpr unsigned AddressBank = 4;
  if (Bank == 0)
    return {wordIn(Bank0, Address)};
  if (Bank == LiteralBank)
    return {wordIn(llvm::arrayRefFromStringRef(K.Literals), Address)};
  // Each __device__ variable gets 4 GiB of its own.
  if (Bank == AddressBank)
    return {Address % 8 ? 1 + Address / 8 : 0};
  return {madeUpWord(Address, Kind, 4), DataTerm};
}

Sample Memory::readGlobal(const Buffer *In, uint64_t Address, Element Kind,
                          unsigned Bytes) const {
  if (In && In->Contents && Address - In->Address < In->Contents->size())
    return {wordIn(llvm::arrayRefFromStringRef(*In->Contents),
                   Address - In->Address)};
  // Rows of one length share the next larger buffer, or have a few dozen items.
  if (Kind == Element::Offset && In &&
      (Bytes == 4 || (Bytes == 8 && Address % 8 == 0))) {
    constexpr uint64_t UsualRow = 32, LeastRow = 3;
    uint64_t Row = 0;
    for (const Buffer &B : Used.Buffers)
      if (uint64_t Items = In->Bytes ? B.Bytes / In->Bytes : 0;
          Items >= LeastRow && (!Row || Items < Row))
        Row = Items;
    Row = Row ? Row : UsualRow;
    return {uint32_t((Address - In->Address) / Bytes * Row), DataTerm};
  }
  uint32_t Word = madeUpWord(Address, Kind, Bytes);
  return {In && In->Limit ? Word % In->Limit : Word, DataTerm};
}

static uint64_t wordKey(Space Where, unsigned Lane, uint32_t Address) {
  return uint64_t(Address / 4) * WarpLanes + (Where == Space::Local ? Lane : 0);
}

Sample Memory::read(Space Where, unsigned Lane, uint32_t Address, Element Kind,
                    unsigned Bytes) const {
  const auto &Words = Where == Space::Local ? LocalWords : SharedWords;
  auto Held = Words.find(wordKey(Where, Lane, Address));
  if (Held == Words.end())
    return {madeUpWord(Address, Kind, Bytes), DataTerm};
  return {Held->second.Value >> 8 * (Address % 4), Held->second.From};
}

void Memory::write(Space Where, unsigned Lane, uint32_t Address, unsigned Bytes,
                   Sample Value) {
  auto &Words = Where == Space::Local ? LocalWords : SharedWords;
  Sample &Held = Words[wordKey(Where, Lane, Address)];
  unsigned Shift = 8 * (Address % 4);
  uint32_t Mask = llvm::maskTrailingOnes<uint32_t>(8 * std::min(Bytes, 4U))
                  << Shift;
  Held = {(Held.Value & ~Mask) | (Value.Value << Shift & Mask),
          Value.From | (Bytes < 4 ? Held.From : 0)};
}

Memory::Visit &Memory::visitOf(uint64_t Key) {
  return Visits[scramble(Key) % RememberedSectors];
}

void Memory::touch(const LaneAddresses &At, LaneMask Lanes, bool Writes,
                   MemoryUse &Use) {
  SmallVector<uint64_t, WarpLanes> Sectors;
  for (LaneMask Rest = Lanes; Rest; Rest &= Rest - 1)
    if (uint64_t Sector = At[llvm::countr_zero(Rest)] / SectorBytes;
        Sectors.empty() || Sectors.back() != Sector)
      Sectors.push_back(Sector);
  if (!llvm::is_sorted(Sectors)) {
    std::sort(Sectors.begin(), Sectors.end());
    Sectors.erase(llvm::unique(Sectors), Sectors.end());
  }
  Use.Sectors = Sectors.size();
  if (!Writes)
    endStoreRun();
  // A few lines that a warp keeps coming back to push nothing out of a cache.
  constexpr float QuickRepeat = 8;
  // L1 looks up one line in each of its tag banks in a cycle.
  std::array<uint8_t, 4> Lookups = {};
  uint64_t LastLine = ~uint64_t(0);
  unsigned Ticks = 0, NewLines = 0;
  for (uint64_t Sector : Sectors) {
    // What a warp only wrote is not in its L1 cache.
    uint64_t Key = 2 * Sector + (Writes ? 1 : 0);
    auto IsSeen = [&](uint64_t Key) {
      return visitOf(Key).Sector == Key &&
             visitOf(Key).Warp >= FirstWarpOfBlock;
    };
    Visit &Last = visitOf(Key);
    bool IsOwn = IsSeen(Key) && Last.Warp == Warp;
    bool PairIsSeen = IsSeen(Key ^ 2);
    auto Distance = float(Now.Uses - Last.Uses);
    if (IsOwn) {
      Use.ReuseDistance = std::max(Use.ReuseDistance, Distance);
      Use.Merged += Writes && Last.StoreRun == StoreRun ? 1 : 0;
    } else if (IsSeen(Key)) {
      ++Use.NewToWarp;
    } else {
      ++Use.NewToBlock;
      Use.NewPairs += PairIsSeen ? 0 : 1;
    }
    if (uint64_t Line = Sector / (LineBytes / SectorBytes);
        std::exchange(LastLine, Line) != Line) {
      ++Use.Lines;
      Use.Passes = std::max(Use.Passes, ++Lookups[Line % Lookups.size()]);
      Ticks += !IsOwn || Distance >= QuickRepeat ? 1 : 0;
      NewLines +=
          IsOwn || (PairIsSeen && visitOf(Key ^ 2).Warp == Warp) ? 0 : 1;
    }
    Last = {Key, Now.Uses, Warp, StoreRun};
  }
  Now = {Now.Uses + Ticks, Now.Lines + NewLines};
  Use.ReuseDistance = std::min(Use.ReuseDistance, float(Now.Lines));
}
