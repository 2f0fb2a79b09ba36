// bank-conflict: an access to shared memory takes at least twice the wavefronts
// that its data needs. The fix that it names is tried on the same addresses.

#include "Traffic.h"
#include "llvm/ADT/bit.h"

namespace gestell {

namespace {

/// Another place for each byte of a tile: its rows padded, or their chunks
/// permuted by XOR with the row.
struct TileLayout {
  uint64_t RowBytes = 0;
  unsigned PadBytes = 0;
  unsigned ChunkBytes = 0;

  unsigned chunks() const {
    return std::min<uint64_t>(RowBytes, LineBytes) / ChunkBytes;
  }
  uint64_t place(uint64_t Byte) const {
    if (PadBytes)
      return Byte + Byte / RowBytes * PadBytes;
    return Byte ^ Byte / RowBytes % chunks() * ChunkBytes;
  }
};

/// The accesses of a conflict, and the others that fall in the same addresses.
class Tile {
public:
  Tile(const Traffic &Wavefronts, ArrayRef<Group> Cause,
       ArrayRef<const AccessPattern *> ByAddress);
  /// A layout in which the worst conflict is gone. With \p Spare, so are the
  /// rest, and no other access gets worse or loses its alignment.
  std::optional<TileLayout> findLayout(bool Spare) const;

private:
  std::optional<AccessCounts> countIn(const TileLayout &Layout,
                                      AccessPattern P) const;
  bool cures(const TileLayout &Layout, bool Spare) const;

  /// Unrolled copies repeat, so a few stand for all.
  static constexpr size_t MostAccesses = 16;
  SmallVector<const AccessPattern *> Conflicting, Others;
  uint64_t Start = UINT64_MAX;
};

Tile::Tile(const Traffic &Wavefronts, ArrayRef<Group> Cause,
           ArrayRef<const AccessPattern *> ByAddress) {
  uint64_t End = 0;
  for (const Group &Members : Cause.take_front(MostAccesses)) {
    const AccessPattern *P = Wavefronts.patternOf(Members.front());
    // One line can read two tiles.
    if (!Conflicting.empty() &&
        P->usualStride() != Conflicting.front()->usualStride())
      continue;
    Conflicting.push_back(P);
    Start = std::min(Start, P->Base);
    End = std::max(End, P->Base + *llvm::max_element(P->Offsets));
  }
  const auto *First = llvm::partition_point(
      ByAddress, [&](const AccessPattern *P) { return P->Base < Start; });
  for (const AccessPattern *P :
       ArrayRef(First, ByAddress.end()).take_front(4 * MostAccesses))
    if (P->Base <= End)
      Others.push_back(P);
}

std::optional<AccessCounts> Tile::countIn(const TileLayout &Layout,
                                          AccessPattern P) const {
  if ((Layout.PadBytes | Layout.ChunkBytes) % P.Bytes != 0)
    return std::nullopt;
  for (int64_t &Offset : P.Offsets)
    Offset = int64_t(Layout.place(P.Base - Start + Offset));
  return P.count();
}

bool Tile::cures(const TileLayout &Layout, bool Spare) const {
  auto IsCured = [&](const AccessPattern *P) {
    std::optional<AccessCounts> After = countIn(Layout, *P);
    return After && After->Actual == After->Ideal;
  };
  auto IsSpared = [&](const AccessPattern *P) {
    std::optional<AccessCounts> After = countIn(Layout, *P);
    return After && After->Actual <= P->count().Actual;
  };
  if (!Spare)
    return IsCured(Conflicting.front());
  return llvm::all_of(Conflicting, IsCured) && llvm::all_of(Others, IsSpared);
}

std::optional<TileLayout> Tile::findLayout(bool Spare) const {
  constexpr unsigned MostPad = 64;
  constexpr uint64_t ShortestRow = 32;
  const AccessPattern &P = *Conflicting.front();
  unsigned Least = std::max(P.Bytes, BankBytes);
  for (uint64_t Row : {P.usualStride(), uint64_t(LineBytes)}) {
    if (Row < ShortestRow)
      continue;
    for (unsigned Pad = Least; Pad <= MostPad && Pad < Row; Pad += Least)
      if (TileLayout Padded{Row, Pad}; cures(Padded, Spare))
        return Padded;
    for (unsigned Chunk = Least; Chunk < MostPad && Chunk < Row; Chunk *= 2)
      if (TileLayout Swizzled{Row, 0, Chunk};
          llvm::has_single_bit(Row) && cures(Swizzled, Spare))
        return Swizzled;
  }
  return std::nullopt;
}

Message adviseOnBanks(const Tile &Conflict, const AccessPattern &P,
                      Finding &Found) {
  std::optional<TileLayout> Layout = Conflict.findLayout(/*Spare=*/true);
  bool Spares = Layout.has_value();
  if (!Spares)
    Layout = Conflict.findLayout(/*Spare=*/false);
  if (!Layout)
    return advice::NeighbouringWords();
  Found.Metrics["row_bytes"] = double(Layout->RowBytes);
  if (Layout->PadBytes) {
    Found.Metrics["pad_bytes"] = Layout->PadBytes;
    return advice::PadRows(
        Layout->RowBytes, Layout->RowBytes + Layout->PadBytes, P.Ideal, Spares);
  }
  Found.Metrics["swizzle_bytes"] = Layout->ChunkBytes;
  return advice::Swizzle(Layout->RowBytes, Layout->ChunkBytes, Layout->chunks(),
                         P.Ideal, Spares);
}

} // namespace

void checkBankConflict(const KernelFacts &Facts,
                       std::vector<Observation> &Out) {
  Traffic Wavefronts(Facts, Space::Shared);
  std::vector<const AccessPattern *> ByAddress;
  for (const Instruction &I : Facts.instructions())
    if (const AccessPattern *P = Wavefronts.patternOf(I.index()))
      ByAddress.push_back(P);
  llvm::stable_sort(ByAddress,
                    [](const AccessPattern *A, const AccessPattern *B) {
                      return A->Base < B->Base;
                    });
  // In a cycle, an SM serves one wavefront and issues four instructions.
  constexpr double Schedulers = 4;
  double Cycles = Wavefronts.total() + Facts.totalWeight() / Schedulers;

  for (Occurrences &Cause : Wavefronts.wasteful()) {
    unsigned Leader = Cause.front().front();
    const AccessPattern &P = *Wavefronts.patternOf(Leader);
    double Share = Wavefronts.waste(Cause) / Cycles;
    Tile Conflict(Wavefronts, Cause, ByAddress);
    Observation Seen = observe(Facts, Kind::BankConflict, std::move(Cause));
    Finding &Found = Seen.Found;
    unsigned Ways = P.Actual / P.Ideal;
    Found.Message = render(
        finding::BankConflict(Ways, accessNoun(Facts.instruction(Leader)),
                              P.Actual, P.Ideal, proviso(P)));
    Found.Metrics["ways"] = Ways;
    Found.Metrics["wavefronts"] = P.Actual;
    Found.Metrics["ideal_wavefronts"] = P.Ideal;
    Found.Metrics["element_bytes"] = P.Bytes;
    Seen.Advice = {adviseOnBanks(Conflict, P, Found)};

    constexpr double LeastShare = 0.08;
    bool Sure = P.RestsOn == Premise::None && !Facts.lanes().isTail(Leader);
    grade(Facts, Seen, evidence(Sure, Sure && Share >= LeastShare),
          WhatIf().coalesce(instructionsOf(Seen.Groups)));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
