// The sectors and wavefronts of one execution of an access. The rules follow
// Nsight Compute's counts for the probes in test/Lanes/Inputs.

#include "gestell/Analysis/Lanes.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <map>

using namespace gestell;

/// The piece in which each active lane of a range starts, in rising order.
static SmallVector<int64_t, WarpLanes> piecesOf(const AccessPattern &P,
                                                unsigned PieceBytes,
                                                unsigned First, unsigned Lanes,
                                                bool Distinct) {
  SmallVector<int64_t, WarpLanes> Pieces;
  for (unsigned Lane = First; Lane != First + Lanes; ++Lane)
    if (P.isActive(Lane))
      Pieces.push_back(P.Offsets[Lane] / PieceBytes);
  std::sort(Pieces.begin(), Pieces.end());
  if (Distinct)
    Pieces.erase(llvm::unique(Pieces), Pieces.end());
  return Pieces;
}

unsigned AccessPattern::pieces(unsigned PieceBytes) const {
  return piecesOf(*this, PieceBytes, 0, WarpLanes, /*Distinct=*/true).size();
}

uint64_t AccessPattern::usualStride() const {
  std::map<uint64_t, unsigned> Seen;
  std::optional<int64_t> Before;
  for (unsigned Lane = 0; Lane != WarpLanes; ++Lane) {
    if (!isActive(Lane))
      continue;
    uint64_t Stride = std::abs(Offsets[Lane] - Before.value_or(Offsets[Lane]));
    if (Stride > Bytes)
      ++Seen[Stride];
    Before = Offsets[Lane];
  }
  return Seen.empty() ? 0 : llvm::max_element(Seen, llvm::less_second())->first;
}

/// The most words that a range of lanes asks of one bank. Lanes that want the
/// same word share it, unless they are atomic.
static unsigned busiestBank(const AccessPattern &P, unsigned First,
                            unsigned Lanes) {
  unsigned Unit = std::clamp(P.Bytes, BankBytes, LineBytes);
  std::array<unsigned, LineBytes / BankBytes> Asked = {};
  unsigned Most = 0;
  for (int64_t Piece : piecesOf(P, Unit, First, Lanes, !P.Atomic))
    Most = std::max(Most, ++Asked[uint64_t(Piece) % (LineBytes / Unit)]);
  return Most;
}

/// Whether each lane of a range has the address of the lane at XOR \p Distance.
static bool readsInTwins(const AccessPattern &P, unsigned First, unsigned Lanes,
                         unsigned Distance) {
  for (unsigned Lane = First; Lane != First + Lanes; ++Lane)
    if (P.isActive(Lane) && P.isActive(Lane ^ Distance) &&
        P.Offsets[Lane] != P.Offsets[Lane ^ Distance])
      return false;
  return true;
}

/// A wide access is served in phases of 128 bytes. Two phases of a load become
/// one if its lanes read in twins, and no two words are in one bank.
static unsigned countWavefronts(const AccessPattern &P) {
  unsigned Phase = LineBytes / std::clamp(P.Bytes, BankBytes, LineBytes);
  if (Phase == WarpLanes)
    return busiestBank(P, 0, WarpLanes);
  bool MayMerge = !P.Store && !P.Atomic && !P.Matrix;
  if (MayMerge && P.pieces(1) == 1)
    return llvm::divideCeil(llvm::popcount(P.Active), 2 * Phase);
  unsigned Wavefronts = 0;
  for (unsigned First = 0; First != WarpLanes; First += 2 * Phase) {
    bool Merges = MayMerge &&
                  (readsInTwins(P, First, 2 * Phase, 1) ||
                   readsInTwins(P, First, 2 * Phase, 2)) &&
                  busiestBank(P, First, 2 * Phase) == 1;
    Wavefronts += Merges ? 1
                         : busiestBank(P, First, Phase) +
                               busiestBank(P, First + Phase, Phase);
  }
  return Wavefronts;
}

AccessCounts AccessPattern::count() const {
  unsigned Actual = Shared ? countWavefronts(*this) : pieces(SectorBytes);
  unsigned Full = llvm::divideCeil(llvm::popcount(Active) * Bytes,
                                   Shared ? LineBytes : SectorBytes);
  return {Actual, std::min(Actual, Full)};
}
