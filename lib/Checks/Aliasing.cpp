// aliasing: a loop writes one address in every trip, or reads one again and
// again, because its stores may touch what its loads read.

#include "Dataflow.h"
#include "RoundTrips.h"

namespace gestell {

namespace {

struct LoopAccesses {
  /// The loads of memory that the kernel leaves alone.
  Group Blocked;
  /// The accesses that name the same address in every trip.
  Group Stores, Reloads;
};

/// Nothing if other threads may be meant to see the loop's accesses.
LoopAccesses accessesOf(const KernelFacts &Facts, ArrayRef<unsigned> Body,
                        unsigned Loop) {
  LoopAccesses Found;
  if (llvm::none_of(Body, [&](unsigned Index) {
        return holdsBackLoads(Facts.instruction(Index));
      }))
    return {};
  for (unsigned Index : Body) {
    const Instruction &I = Facts.instruction(Index);
    if (I.isBarrier() || I.isCall() || I.is("MEMBAR") || I.has("CAS"))
      return {};
    bool Stays = I.accessesMemory() && !I.isPredicated() && !I.has("STRONG") &&
                 runsInEachTrip(Facts, Index, Loop) &&
                 isInvariant(Facts, addressOf(Facts, Index), Loop);
    if (isUnmarkedReadOnly(Facts, Index))
      (Stays ? Found.Reloads : Found.Blocked).push_back(Index);
    else if (Stays && I.isStore() && holdsBackLoads(I))
      Found.Stores.push_back(Index);
  }
  return Found;
}

} // namespace

void checkAliasing(const KernelFacts &Facts, std::vector<Observation> &Out) {
  for (unsigned Loop : mainLoops(Facts)) {
    std::vector<unsigned> Body = ownInstructions(Facts, Loop);
    auto [Blocked, Stores, Reloads] = accessesOf(Facts, Body, Loop);
    if (Reloads.empty() && (Stores.empty() || Blocked.empty()))
      continue;
    Group Repeated = Stores;
    llvm::append_range(Repeated, Reloads);
    Occurrences Groups = {Repeated};
    if (!Blocked.empty())
      Groups.push_back(Blocked);
    Observation Seen = observe(Facts, Kind::Aliasing, std::move(Groups));
    Seen.Found.Message = render(finding::KeptInMemory(
        Stores.empty()    ? finding::Reloads(Reloads.size())
        : Reloads.empty() ? finding::Restores(Stores.size())
                          : finding::Both(finding::Restores(Stores.size()),
                                          finding::Reloads(Reloads.size())),
        eachTrip(Facts, Seen)));
    Seen.Found.Metrics = {{"stores", Stores.size()},
                          {"reloads", Reloads.size()}};
    Seen.Advice = {advice::UseRestrict(), advice::KeepInVariable()};
    RoundTrips Trips = roundTripsOf(Facts, Body, Loop);
    size_t Waits = Trips.Awaited.size() - Trips.Dependent;
    grade(Facts, Seen, Evidence::Sound,
          WhatIf().remove(Repeated).overlap(
              Blocked, double(std::max<size_t>(Waits, 1))));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
