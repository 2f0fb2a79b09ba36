// uncoalesced: a warp's access to global memory touches at least twice the
// sectors that its data would fill.

#include "Dataflow.h"
#include "Traffic.h"

namespace gestell {

namespace {

/// Accesses a fixed distance apart are one cause, even on several lines: one
/// change of layout cures them all.
std::vector<Occurrences> foldByLayout(const KernelFacts &Facts,
                                      std::vector<Occurrences> Causes) {
  std::vector<Occurrences> Folded;
  std::map<std::pair<uint64_t, bool>, size_t> Owner;
  for (Occurrences &Cause : Causes) {
    unsigned Leader = Cause.front().front();
    size_t Into = Folded.size();
    if (const AccessPosition *At = Facts.lanes().position(Leader))
      Into = Owner
                 .try_emplace({At->Family, Facts.instruction(Leader).isLoad()},
                              Into)
                 .first->second;
    if (Into == Folded.size())
      Folded.emplace_back();
    llvm::append_range(Folded[Into], Cause);
  }
  return Folded;
}

/// Where neighbouring accesses use the rest of each sector, as the fields of a
/// small struct do, the cache makes up for it. It looks up only a few lines in
/// a cycle, though, which shows if such accesses are a fair \p Share of the
/// code.
bool wastesForGood(const AccessPattern &P, double Share) {
  constexpr double MostUse = 0.5;
  constexpr double LeastShare = 0.02;
  unsigned ManyLines = P.Bytes < 8 ? 16 : 24;
  return P.SectorUse <= MostUse ||
         (P.pieces(LineBytes) >= ManyLines && Share >= LeastShare);
}

/// Whether a loop walks each lane through a vector of its own, as it must for a
/// last, partial one. The next trips find their sectors in the cache.
bool walksThroughVector(const KernelFacts &Facts, unsigned Index,
                        const AccessPattern &P) {
  unsigned Loop = Facts.loopOf(Index);
  return Loop != NoIndex && P.usualStride() != 0 &&
         P.usualStride() <= SectorBytes / 2 &&
         llvm::any_of(addressOf(Facts, Index), [&](unsigned Value) {
           return stepOf(Facts, Value, Loop) == int64_t(P.Bytes);
         });
}

/// Whether each lane loads an index of its own for this access. Its pattern is
/// then that of one sample of the data.
bool isGather(const KernelFacts &Facts, unsigned Index) {
  bool Gathers = false;
  walkBack(Facts, addressOf(Facts, Index), [&](unsigned Source) {
    const Instruction &I = Facts.instruction(Source);
    if (!I.accessesMemory())
      return true;
    const AccessPattern *P = Facts.lanes().access(Source);
    Gathers |= !I.IsSpill && (!P || P->pieces(1) > 1);
    return false;
  });
  return Gathers;
}

/// Whether the lanes draw steadily apart or together, as along the diagonal or
/// down a column of a packed triangle. No other order of them is dense.
bool followsTriangle(const AccessPattern &P) {
  SmallVector<int64_t, WarpLanes> Gaps;
  for (unsigned Lane = 1; Lane != WarpLanes; ++Lane)
    if (P.isActive(Lane - 1) && P.isActive(Lane))
      Gaps.push_back(P.Offsets[Lane] - P.Offsets[Lane - 1]);
  constexpr size_t LeastGaps = 7;
  return Gaps.size() >= LeastGaps &&
         (llvm::adjacent_find(Gaps, std::less_equal()) == Gaps.end() ||
          llvm::adjacent_find(Gaps, std::greater_equal()) == Gaps.end());
}

/// A kernel that reads threadIdx.y, and has no access that runs along
/// threadIdx.x, may well be launched one thread wide.
bool needsRealBlock(const KernelFacts &Facts) {
  bool ReadsY = false;
  for (const Instruction &I : Facts.instructions()) {
    ReadsY |= I.is("S2R") && I.lastOperand().Text == "SR_TID.Y";
    const AccessPattern *P = Facts.lanes().access(I.index());
    if (P && !P->Shared && P->Ideal > 1 && P->usualStride() == 0)
      return false;
  }
  return ReadsY && Facts.launch().isAssumed();
}

/// A compiler may add a version of a loop for another stride of 1, which then
/// seems to walk along rows. What the code that runs makes of the value counts.
bool isStrideElsewhere(const KernelFacts &Facts, unsigned Index,
                       const AccessPattern &P) {
  const Estimate &Cost = estimateOf(Facts);
  return P.RestsOn == Premise::RowPitch && Cost.executions(Index) == 0 &&
         llvm::any_of(Facts.instructions(), [&](const Instruction &I) {
           const AccessPattern *Other = Facts.lanes().access(I.index());
           return Other && Other->RestsOn == Premise::Stride &&
                  Other->Condition == P.Condition &&
                  Cost.executions(I.index()) > 0;
         });
}

Message adviseOnLayout(const AccessPattern &P) {
  switch (P.RestsOn) {
  case Premise::Stride:
    return advice::UnitStride();
  case Premise::BlockShape:
    return advice::GiveBlock();
  default:
    return P.usualStride() >= LineBytes ? advice::RunAlongRows()
                                        : advice::SeparateFields();
  }
}

} // namespace

void checkUncoalesced(const KernelFacts &Facts, std::vector<Observation> &Out) {
  Traffic Sectors(Facts, Space::Global);
  bool Guessed = needsRealBlock(Facts);
  std::vector<Occurrences> Causes = foldByLayout(Facts, Sectors.wasteful());
  double Wasteful = 0;
  for (const Occurrences &Cause : Causes)
    Wasteful += shareOf(Facts, instructionsOf(Cause));
  for (Occurrences &Cause : Causes) {
    unsigned Leader = Cause.front().front();
    const AccessPattern &P = *Sectors.patternOf(Leader);
    double Share = Sectors.waste(Cause) / std::max(Sectors.total(), 1e-9);
    Observation Seen = observe(Facts, Kind::Uncoalesced, std::move(Cause));
    Finding &Found = Seen.Found;
    Message Apart;
    // A larger one is a product of sizes that were only guessed.
    constexpr uint64_t LargestStride = uint64_t(1) << 32;
    if (uint64_t Stride = P.usualStride(); Stride && Stride < LargestStride) {
      Apart = finding::LanesApart(Stride);
      Found.Metrics["stride_bytes"] = double(Stride);
    }
    Found.Message = render(finding::SpareSectors(
        accessNoun(Facts.instruction(Leader)), P.Actual, P.Ideal, Apart,
        proviso(P), Guessed && P.RestsOn != Premise::BlockShape));
    Found.Metrics["sectors"] = P.Actual;
    Found.Metrics["ideal_sectors"] = P.Ideal;
    Seen.Advice = {adviseOnLayout(P)};

    constexpr unsigned LeastSectors = 8;
    constexpr double LeastShare = 0.1;
    bool Sure = !Guessed &&
                (P.RestsOn == Premise::None || P.RestsOn == Premise::RowPitch);
    Sure &= P.Actual >= LeastSectors && wastesForGood(P, Wasteful) &&
            !walksThroughVector(Facts, Leader, P) && !isGather(Facts, Leader) &&
            !Facts.lanes().isTail(Leader) && !followsTriangle(P) &&
            !isStrideElsewhere(Facts, Leader, P);
    grade(Facts, Seen,
          evidence(Sure, Sure && Share >= LeastShare && isHot(Facts, Leader)),
          WhatIf().coalesce(instructionsOf(Seen.Groups)));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
