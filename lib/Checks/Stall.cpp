// stall: a hot loop that waits with nothing to overlap the wait. Its loads come
// one after another, or too few warps are resident to take turns, or it meets
// at a barrier that orders nothing.

#include "Barriers.h"
#include "Dataflow.h"
#include "RoundTrips.h"
#include "SourceText.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

namespace {

/// With more than this between two waits, other warps have work to fill them.
constexpr unsigned MaxInstructionsForEachWait = 60;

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
  Message Each = eachTrip(Facts, Seen);
  if (Trips.Dependent == Waits) {
    Found.Message = render(finding::Chain(Each));
    Seen.Advice = {advice::SeveralChains()};
  } else if (Trips.Dependent) {
    Found.Message = render(finding::Dependent(Waits, Each));
    Seen.Advice = {advice::IndicesFirst(), advice::UnrollMore()};
  } else if (Alone) {
    Found.Message = render(finding::LoneLoad(Each));
    Seen.Advice = {advice::UnrollMore()};
  } else {
    Found.Message = render(finding::BehindStores(Waits, Each));
    Seen.Advice = {advice::UseRestrict(), advice::ReadBeforeWriting()};
  }
  // A loop that the compiler chose to unroll is no worse than the rolled one.
  bool Meant = Trips.Dependent ||
               (!Alone && Trips.Loads == Waits && asksToUnroll(Facts, Loop));
  constexpr double Unrolled = 4;
  // Where the loads read what the kernel leaves alone, an edit can free them.
  bool Freeable = Seen.Form == Subkind::LoadsBehindStores &&
                  !Facts.launch().isGridAssumed() &&
                  llvm::all_of(Trips.Awaited, [&](unsigned Load) {
                    return isUnmarkedReadOnly(Facts, Load);
                  });
  grade(Facts, Seen,
        evidence(Freeable, Idle && Meant &&
                               llvm::all_of(Trips.Awaited,
                                            [&](unsigned Load) {
                                              return runsInEachTrip(Facts, Load,
                                                                    Loop);
                                            })),
        WhatIf().overlap(loadsIn(Facts, Loop), Unrolled));
  Seen.NeedsTrial = Freeable && Found.isWarning();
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
  Found.Message = render(finding::FewWarps(
      Fit->Warps, Fit->MaxWarps, Trips.Loads, eachTrip(Facts, Seen),
      Shared ? finding::BlockTakes(Fit->Demand.Threads, Fit->Demand.SharedBytes)
             : finding::BlockHas(Fit->Demand.Threads)));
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
    Found.Message = render(finding::NeedlessBarrier(eachTrip(Facts, Seen)));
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
    std::optional<Observation> Apart =
        findLoadsBehindBranches(Facts, Loop, Trips);
    if (!Apart)
      Apart = findRolledLoads(Facts, Loop, Trips);
    // A loop that the launch makes worth unrolling needs no other word.
    size_t Before = Out.size();
    if (!Apart || !Apart->Found.isWarning() || Facts.launch().isGridAssumed())
      // In a grid-stride loop, the other trips are other threads' to overlap.
      if (isGridStride(Facts, Loop) ||
          !reportSerialLoads(Facts, Loop, Trips, Idle, Out))
        reportFewWarps(Facts, Loop, Trips, Idle, Out);
    if (Apart && llvm::none_of(ArrayRef(Out).drop_front(Before),
                               [](const Observation &Other) {
                                 return Other.Found.isWarning();
                               })) {
      Out.resize(Before);
      Out.push_back(std::move(*Apart));
    }
  }
  RoundTrips Outside =
      roundTripsOf(Facts, ownInstructions(Facts, NoIndex), NoIndex);
  std::optional<Observation> Apart =
      findLoadsBehindBranches(Facts, NoIndex, Outside);
  if (Apart || (Apart = findLoadsBehindStores(Facts, Outside)))
    Out.push_back(std::move(*Apart));
}

} // namespace gestell
