// narrow-access: one thread makes several accesses to adjacent bytes that one
// wider access could make.

#include "Alignment.h"
#include "Dataflow.h"
#include "Neighbours.h"
#include "Traffic.h"
#include "llvm/ADT/bit.h"

namespace gestell {

namespace {

/// An assumed block has one row, so it shows nothing of the distance between
/// rows.
bool dependsOnUnseenRows(const KernelFacts &Facts, unsigned Access) {
  bool Depends = false;
  if (Facts.launch().isAssumed())
    walkBack(Facts, addressOf(Facts, Access), [&](unsigned Index) {
      const Instruction &I = Facts.instruction(Index);
      Depends |= I.Text.contains("SR_TID.Y") || I.Text.contains("SR_TID.Z");
      return !I.accessesMemory();
    });
  return Depends;
}

/// Whether it takes no more than an aligned pointer for \p Run to be aligned.
bool isSurelyAligned(const KernelFacts &Facts, const AdjacentRun &Run) {
  unsigned Leader = Run.Accesses.front();
  const AccessPosition *At = Facts.lanes().position(Leader);
  const AccessPattern *P = Facts.lanes().access(Leader);
  if (!At || provenAlignment(Facts, Leader) >= Run.WindowBytes)
    return true;
  // With one address for the warp, no distance between lanes shows anything.
  return P && (P->Shared || P->pieces(1) > 1) &&
         At->SureAlignment >= Run.WindowBytes &&
         !dependsOnUnseenRows(Facts, Leader);
}

/// Whether a loop has fewer runs than copies of its body. Then the source has
/// one access in each iteration, and only unrolling made them neighbours.
bool spansIterations(const KernelFacts &Facts, const Observation &Seen,
                     unsigned Leader) {
  unsigned LoopIndex = Facts.loopOf(Leader);
  if (LoopIndex == NoIndex)
    return false;
  unsigned Runs = llvm::count_if(Seen.Groups, [&](const Group &Members) {
    return Facts.loopOf(Members.front()) == LoopIndex;
  });
  return Runs < Facts.loopFacts(LoopIndex).Unroll.value_or(1);
}

bool isMasked(const KernelFacts &Facts, const AdjacentRun &Run) {
  const Instruction &First = Facts.instruction(Run.Accesses.front());
  return llvm::any_of(Run.Accesses, [&](unsigned Index) {
    return Facts.instruction(Index).Guard != First.Guard ||
           Facts.flow().blockOf(Index) != Facts.flow().blockOf(First.index());
  });
}

/// Whether it is the element-wise path for a vector at the end of the data:
/// each access has a test of its own, and the loop around them runs without
/// them.
bool isBoundaryPath(const KernelFacts &Facts, const AdjacentRun &Run) {
  unsigned Leader = Run.Accesses.front(), Loop = Facts.loopOf(Leader);
  const Estimate &Cost = estimateOf(Facts);
  return Facts.lanes().isTail(Leader) ||
         (Loop != NoIndex && isMasked(Facts, Run) &&
          Cost.executions(Leader) == 0 && Cost.microsecondsOfLoop(Loop) > 0);
}

bool mattersWhenNarrow(const KernelFacts &Facts, const Observation &Seen,
                       double Share, const AdjacentRun &Run) {
  constexpr int FewLanes = 8;
  constexpr double FewWarps = 0.25;
  const LaneAnalysis &Lanes = Facts.lanes();
  unsigned Leader = Run.Accesses.front();
  const Instruction &First = Facts.instruction(Leader);
  const AccessPattern *P = Lanes.access(Leader);
  if (!isHot(Facts, Leader) || isBoundaryPath(Facts, Run) ||
      !isSurelyAligned(Facts, Run) ||
      llvm::popcount(Lanes.activeLanes(Leader).value_or(0)) < FewLanes ||
      (P && P->WarpShare < FewWarps))
    return false;
  // The trips of a loop may start anywhere in a vector.
  if (spansIterations(Facts, Seen, Leader) && First.space() != Space::Shared &&
      provenAlignment(Facts, Leader) < Run.WindowBytes)
    return false;
  // Two loads are the least that three fields of four can take.
  if (First.isLoad() && Run.CoveredBytes < Run.WindowBytes &&
      Run.Accesses.size() == 2)
    return false;
  // Shared memory and a single address cost little more than an issue slot.
  if (P && P->pieces(1) == 1)
    return isInHotLoop(Facts, Leader) && Share >= 0.1 &&
           !spansIterations(Facts, Seen, Leader);
  if (First.space() == Space::Shared)
    return Share >= 0.05;
  // Joining a pair saves one instruction, which much arithmetic hides.
  return Share >= (Run.Accesses.size() == 2 ? 0.025 : 0.01);
}

/// "4 adjacent 32-bit loads could be one of 128 bits".
Message describeRun(const KernelFacts &Facts, const AdjacentRun &Run,
                    size_t Runs) {
  Message Noun = accessNoun(Facts.instruction(Run.Accesses.front()));
  std::vector<std::string> Bits;
  for (unsigned Index : Run.Accesses)
    Bits.push_back(std::to_string(8 * Facts.instruction(Index).accessBytes()));
  return finding::CouldBeOne(
      llvm::all_equal(Bits)
          ? finding::EqualAccesses(Bits.size(), Bits.front(), Noun)
          : finding::UnequalAccesses(Bits.size(), Noun, Bits),
      8 * Run.WindowBytes,
      Run.CoveredBytes < Run.WindowBytes
          ? finding::WithGap(Run.WindowBytes - Run.CoveredBytes)
          : Message(),
      isSurelyAligned(Facts, Run) ? Message()
                                  : finding::IfAligned(Run.WindowBytes),
      Runs > 1 ? finding::SuchRuns(Runs) : Message());
}

Message adviseOnWidth(const KernelFacts &Facts, const AdjacentRun &Run) {
  const Instruction &First = Facts.instruction(Run.Accesses.front());
  if (First.isStore() && Run.CoveredBytes < Run.WindowBytes)
    return advice::StoreWhole(Run.WindowBytes);
  return advice::MoveAsVector(Run.WindowBytes, isMasked(Facts, Run));
}

} // namespace

void checkNarrowAccess(const KernelFacts &Facts,
                       std::vector<Observation> &Out) {
  Occurrences All;
  std::map<unsigned, AdjacentRun> ByLeader;
  for (AdjacentRun &Run : findAdjacentRuns(Facts)) {
    All.push_back(Run.Accesses);
    ByLeader.emplace(All.back().front(), std::move(Run));
  }
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Observation Seen = observe(Facts, Kind::NarrowAccess, std::move(Cause));
    double Share = shareOf(Facts, Seen);
    // Loads and stores can share a line, and only one of them may matter.
    constexpr size_t MostTried = 64;
    auto Candidates = llvm::MutableArrayRef(Seen.Groups).take_front(MostTried);
    auto *Telling = llvm::find_if(Candidates, [&](const Group &Members) {
      return mattersWhenNarrow(Facts, Seen, Share,
                               ByLeader.at(Members.front()));
    });
    bool Matters = Telling != Candidates.end();
    if (Matters)
      std::rotate(Candidates.begin(), Telling, std::next(Telling));
    const AdjacentRun &Run = ByLeader.at(Seen.Groups.front().front());
    Finding &Found = Seen.Found;
    Found.Message = render(describeRun(Facts, Run, Seen.Groups.size()));
    Found.Metrics["bytes"] =
        Facts.instruction(Run.Accesses.front()).accessBytes();
    Found.Metrics["wide_bytes"] = Run.WindowBytes;
    Found.Metrics["accesses"] = double(Found.Offsets.size());
    Found.Metrics["wide_accesses"] = double(Seen.Groups.size());
    Seen.Advice = {adviseOnWidth(Facts, Run)};
    WhatIf Cure;
    for (const Group &Members : Seen.Groups)
      Cure.widen(Members, double(Members.size()));
    // With all of the code to itself, only what rules a run out is left.
    grade(Facts, Seen,
          Matters ? Evidence::Customary
                  : evidence(isLaunchKnown(Facts) &&
                                 mattersWhenNarrow(Facts, Seen, 1, Run),
                             false),
          std::move(Cure));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
