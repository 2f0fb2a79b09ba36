// Finds the accesses that are a fixed distance apart, however their addresses
// were computed, and how each is aligned.

#include "Survey.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/xxhash.h"

using namespace gestell;
using namespace gestell::lanes;

/// The lowest bit in any lane's distance from \p Origin; with none, from the
/// first lane.
static unsigned alignmentIn(ArrayRef<Trace> Traces, unsigned Site,
                            std::optional<uint64_t> Origin) {
  uint64_t Bits = LineBytes;
  for (const Trace &Run : Traces)
    for (const Touch &At : Run.OfSite[Site]) {
      if (!At.isKnown())
        return 1;
      for (LaneMask Rest = At.Active; Rest; Rest &= Rest - 1)
        Bits |= At.Addresses[llvm::countr_zero(Rest)] -
                Origin.value_or(At.Addresses[llvm::countr_zero(At.Active)]);
    }
  return 1U << llvm::countr_zero(Bits);
}

static std::optional<AccessPosition> positionOf(const Survey &Runs,
                                                unsigned Site) {
  SmallVector<const Trace *, 4> Compared;
  for (auto [Witness, Large] : llvm::zip_equal(Runs.Witnesses, Runs.Large))
    Compared.append({&Large, &Runs.Round[Witness]});
  Compared.push_back(&Runs.Round[Runs.FirstBlockWarps]);

  // Two trips show whether addresses also advance together.
  constexpr size_t Trips = 2;
  AccessPosition Found;
  SmallVector<uint64_t, 512> Signature;
  for (auto [Number, Run] : llvm::enumerate(Compared)) {
    for (const Touch &At : ArrayRef(Run->OfSite[Site]).take_front(Trips)) {
      if (!At.isKnown())
        return std::nullopt;
      if (Signature.empty()) {
        Found.Offset = int64_t(At.Addresses[llvm::countr_zero(At.Known)]);
        Found.Lanes = At.Doubted == TakenPath ? At.Active : 0;
      }
      Signature.push_back(Number);
      for (LaneMask Rest = At.Known; Rest; Rest &= Rest - 1)
        Signature.push_back(At.Addresses[llvm::countr_zero(Rest)] -
                            uint64_t(Found.Offset));
    }
  }
  if (Signature.empty())
    return std::nullopt;
  Found.Family = llvm::xxh3_64bits(
      ArrayRef(reinterpret_cast<const uint8_t *>(Signature.data()),
               Signature.size_in_bytes()));
  std::optional<uint64_t> Origin = Found.Offset;
  Found.Alignment = std::min(alignmentIn(Runs.Round, Site, Origin),
                             alignmentIn(Runs.Large, Site, Origin));
  if (!Runs.Code.Sites[Site].Shared)
    Origin.reset();
  Found.SureAlignment =
      std::min(Found.Alignment, alignmentIn(Runs.Odd, Site, Origin));
  return Found;
}

std::vector<std::optional<AccessPosition>>
lanes::findPositions(const Survey &Runs) {
  std::vector<std::optional<AccessPosition>> All;
  for (unsigned Site = 0; Site != Runs.Code.Sites.size(); ++Site)
    All.push_back(positionOf(Runs, Site));
  return All;
}
