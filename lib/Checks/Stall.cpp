// stall: a hot loop that waits with nothing to overlap the wait. Its loads come
// one after another, or too few warps are resident to take turns, or it meets
// at a barrier that orders nothing.

#include "Barriers.h"
#include "Dataflow.h"
#include "SourceText.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

namespace {

/// With more than this between two waits, other warps have work to fill them.
constexpr unsigned MaxInstructionsForEachWait = 60;

/// How the loads of one trip go to memory and back.
struct RoundTrips {
  unsigned Loads = 0;
  /// For each time that the trip waits, the load that it waits for.
  Group Awaited;
  /// Those of them whose address comes from another load, or from their own.
  unsigned Dependent = 0;
  bool Stores = false;
};

/// Whether the address of \p Load comes from a load of its loop.
bool followsLoad(const KernelFacts &Facts, unsigned Load) {
  unsigned Loop = Facts.loopOf(Load);
  bool Follows = false;
  walkBack(Facts, addressOf(Facts, Load), [&](unsigned Index) {
    if (Facts.loopOf(Index) != Loop)
      return false;
    // What each trip reads from one place is in the cache.
    Follows |= isFarLoad(Facts.instruction(Index)) &&
               !isInvariant(Facts, addressOf(Facts, Index), Loop);
    return !Facts.instruction(Index).accessesMemory();
  });
  return Follows;
}

/// Whether two loads read fields of one record, which is one trip to memory.
bool sharesSector(const KernelFacts &Facts, unsigned Load, unsigned Other) {
  const Operand *A = Facts.instruction(Load).address();
  const Operand *B = Facts.instruction(Other).address();
  return A && B && A->Base == B->Base &&
         std::abs(A->Value - B->Value) < int64_t(SectorBytes) &&
         addressOf(Facts, Load) == addressOf(Facts, Other);
}

/// Loads are in flight together until something reads one of them. Two trips
/// are walked, so that a load whose use is in the next trip counts.
RoundTrips roundTripsOf(const KernelFacts &Facts, ArrayRef<unsigned> Body,
                        unsigned Loop) {
  RoundTrips Found;
  DenseMap<unsigned, unsigned> InFlight;
  for (bool Counts : {false, true}) {
    for (unsigned Index : Body) {
      const Instruction &I = Facts.instruction(Index);
      for (Reg R : I.Uses) {
        auto Pending = InFlight.find(R.id());
        if (Pending == InFlight.end())
          continue;
        if (Counts)
          Found.Awaited.push_back(Pending->second);
        InFlight.clear();
      }
      Found.Stores |= I.isStore() && I.space() != Space::Shared;
      if (!isFarLoad(I) || isInvariant(Facts, addressOf(Facts, Index), Loop))
        continue;
      Found.Loads +=
          Counts && llvm::none_of(InFlight, [&](const auto &Pending) {
            return sharesSector(Facts, Index, Pending.second);
          });
      for (Reg R : I.Defs)
        InFlight[R.id()] = Index;
    }
  }
  llvm::sort(Found.Awaited);
  Found.Dependent = llvm::count_if(
      Found.Awaited, [&](unsigned Load) { return followsLoad(Facts, Load); });
  return Found;
}

/// The loads of a chain, with the place of the first that had to wait.
Observation observeChain(const KernelFacts &Facts, const RoundTrips &Trips,
                         Subkind Form) {
  Observation Seen = observe(Facts, Kind::Stall, {Trips.Awaited}, Form);
  for (unsigned Load : Trips.Awaited)
    if (SourceLine Place = placeOf(Facts, Load);
        Place && followsLoad(Facts, Load)) {
      Seen.Found.Source = std::move(Place);
      break;
    }
  Seen.Found.Metrics = {{"loads", Trips.Loads},
                        {"waits", Trips.Awaited.size()}};
  return Seen;
}

bool reportSerialLoads(const KernelFacts &Facts, unsigned Loop,
                       const RoundTrips &Trips, bool Idle,
                       std::vector<Observation> &Out) {
  constexpr unsigned MinWaitsBehindStores = 4;
  size_t Waits = Trips.Awaited.size();
  // No store can overlap a load of read-only data.
  bool BehindStores = Trips.Stores && Waits >= MinWaitsBehindStores &&
                      llvm::none_of(Trips.Awaited, [&](unsigned Load) {
                        return Facts.instruction(Load).has("CONSTANT");
                      });
  bool Alone = Idle && Trips.Loads == 1;
  if ((!Trips.Dependent && !BehindStores && !Alone) || Trips.Loads >= 2 * Waits)
    return false;
  Observation Seen = observeChain(Facts, Trips,
                                  Trips.Dependent ? Subkind::DependentLoads
                                  : Alone         ? Subkind::LoneLoad
                                                  : Subkind::LoadsBehindStores);
  Finding &Found = Seen.Found;
  std::string Each = eachTrip(Facts, Seen);
  if (Trips.Dependent == Waits) {
    Found.Message = text("the loads{0} form a chain: each needs the result of "
                         "the one before",
                         Each);
    Seen.Advice = {advice::SeveralChains()};
  } else if (Trips.Dependent) {
    Found.Message = text("{0} wait for one another{1}: one gives the address "
                         "of the next",
                         counted(Waits, "load"), Each);
    Seen.Advice = {advice::IndicesFirst(), advice::UnrollMore()};
  } else if (Alone) {
    Found.Message =
        text("one load is in flight{0}, and the trip waits for it", Each);
    Seen.Advice = {advice::UnrollMore()};
  } else {
    Found.Message = text("{0} go to memory one at a time{1}: each stays behind "
                         "a store that may overlap it",
                         counted(Waits, "load"), Each);
    Seen.Advice = {advice::UseRestrict(), advice::ReadBeforeWriting()};
  }
  // A loop that the compiler chose to unroll is no worse than the rolled one.
  bool Meant = Trips.Dependent ||
               (!Alone && Trips.Loads == Waits && asksToUnroll(Facts, Loop));
  constexpr double Unrolled = 4;
  grade(Facts, Seen,
        evidence(false, Idle && Meant &&
                            llvm::all_of(Trips.Awaited,
                                         [&](unsigned Load) {
                                           return runsInEachTrip(Facts, Load,
                                                                 Loop);
                                         })),
        WhatIf().overlap(loadsIn(Facts, Loop), Unrolled));
  bool Warns = Found.isWarning();
  Out.push_back(std::move(Seen));
  return Warns;
}

void reportFewWarps(const KernelFacts &Facts, unsigned Loop,
                    const RoundTrips &Trips, bool Idle,
                    std::vector<Observation> &Out) {
  constexpr unsigned MaxPercent = 25;
  constexpr unsigned MaxLoadsInFlight = 2;
  const std::optional<Occupancy> &Fit = Facts.occupancy();
  if (!Fit || !Fit->Warps || Fit->percent() > MaxPercent ||
      Fit->Limit == Limiter::Registers ||
      estimateOf(Facts).limitOfLoop(Loop) != Bottleneck::Latency)
    return;
  Observation Seen = observeChain(Facts, Trips, Subkind::FewWarps);
  Finding &Found = Seen.Found;
  bool Shared = Fit->Limit == Limiter::Shared;
  Found.Message = text(
      "only {0} of {1} warps are resident to hide the wait for {2}{3}: {4}",
      Fit->Warps, Fit->MaxWarps, counted(Trips.Loads, "load"),
      eachTrip(Facts, Seen),
      Shared ? text("a block of {0} threads takes {1} bytes of shared memory",
                    Fit->Demand.Threads, Fit->Demand.SharedBytes)
             : text("a block has {0} threads", Fit->Demand.Threads));
  Found.Metrics["warps"] = Fit->Warps;
  Seen.Advice = {advice::LargerBlocks(Shared), advice::UnrollMore()};
  grade(Facts, Seen,
        evidence(false,
                 Idle && !Facts.launch().isAssumed() &&
                     Trips.Loads <= MaxLoadsInFlight * Trips.Awaited.size()),
        WhatIf().overlap(loadsIn(Facts, Loop), 2));
  Out.push_back(std::move(Seen));
}

void reportBarriers(const KernelFacts &Facts, unsigned Loop,
                    std::vector<Observation> &Out) {
  constexpr unsigned MaxInstructionsForEachBarrier = 150;
  Occurrences All;
  for (unsigned Barrier : needlessBarriers(Facts, Loop))
    All.push_back({Barrier});
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Observation Seen =
        observe(Facts, Kind::Stall, std::move(Cause), Subkind::NeedlessBarrier);
    Finding &Found = Seen.Found;
    Found.Message = text("a barrier{0} orders nothing that the loop's threads "
                         "share",
                         eachTrip(Facts, Seen));
    Found.Metrics["barriers"] = Seen.Groups.size();
    Seen.Advice = {advice::DropBarrier()};
    double Work = shareOf(Facts, Facts.flow().instructionsOf(Loop));
    grade(Facts, Seen,
          Work <= MaxInstructionsForEachBarrier * shareOf(Facts, Seen));
    Out.push_back(std::move(Seen));
  }
}

} // namespace

void checkStall(const KernelFacts &Facts, std::vector<Observation> &Out) {
  constexpr double MinLoopShare = 0.3;
  for (unsigned Loop : mainLoops(Facts)) {
    reportBarriers(Facts, Loop, Out);
    std::vector<unsigned> Body = ownInstructions(Facts, Loop);
    RoundTrips Trips = roundTripsOf(Facts, Body, Loop);
    if (Trips.Awaited.empty())
      continue;
    bool Idle =
        Body.size() <= MaxInstructionsForEachWait * Trips.Awaited.size() &&
        shareOf(Facts, Body) >= MinLoopShare;
    // In a grid-stride loop, the other trips are other threads' to overlap.
    if (isGridStride(Facts, Loop) ||
        !reportSerialLoads(Facts, Loop, Trips, Idle, Out))
      reportFewWarps(Facts, Loop, Trips, Idle, Out);
  }
}

} // namespace gestell
