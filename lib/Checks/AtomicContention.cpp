// atomic-contention: many lanes of a warp give an atomic the same address, and
// memory serves them one at a time. ptxas combines the lanes itself only for
// integers, and only where it can prove that the address is shared.

#include "Checks.h"
#include "Dataflow.h"
#include "gestell/Analysis/AccessSamples.h"
#include "gestell/Analysis/Lanes.h"
#include <cmath>

namespace gestell {

static bool hasUniformAddress(const KernelFacts &Facts, unsigned Atomic) {
  for (unsigned Value : addressOf(Facts, Atomic))
    for (unsigned Definition : Facts.defUse().definitions(Value))
      if (Facts.lanes().value(Definition) != Uniformity::Uniform)
        return false;
  return true;
}

/// ptxas keeps its books on tensor memory by atomics of its own, a few
/// instructions from the one that allocates or frees.
static bool booksTensorMemory(const KernelFacts &Facts, const Instruction &I) {
  constexpr unsigned Reach = 12;
  return I.is("ATOMS") &&
         llvm::any_of(
             Facts.instructions()
                 .drop_front(std::max(I.index(), Reach) - Reach)
                 .take_front(2 * Reach),
             [](const Instruction &Near) { return Near.is("UTCATOMSWS"); });
}

static bool isContended(const KernelFacts &Facts, const Instruction &I) {
  // Combining fewer lanes saves less than its five shuffles cost.
  constexpr double LeastContenders = 8;
  // A swap cannot be combined, and shared memory counts lanes by itself.
  if (!I.isAtomic() || I.has("CAS") || I.has("CAST") || I.has("EXCH") ||
      I.has("POPC") || !runs(Facts, I.index()) || booksTensorMemory(Facts, I))
    return false;
  const AccessSamples &Samples = samplesOf(Facts);
  // Made-up data collides where real data may not.
  return Samples.contenders(I.index()) >= LeastContenders &&
         (!Samples.followsData(I.index()) ||
          hasUniformAddress(Facts, I.index()));
}

void checkAtomicContention(const KernelFacts &Facts,
                           std::vector<Observation> &Out) {
  std::map<unsigned, Occurrences> ByLoop;
  for (const Instruction &I : Facts.instructions())
    if (isContended(Facts, I))
      ByLoop[Facts.loopOf(I.index())].push_back({I.index()});
  // A loop and the one for its leftover trips are one cause.
  Occurrences Leaders;
  for (const Occurrences &Own : llvm::make_second_range(ByLoop)) {
    std::vector<unsigned> Atomics = instructionsOf(Own);
    Leaders.emplace_back(Atomics.begin(), Atomics.end());
  }
  for (const Occurrences &Cause : foldByPlace(Facts, std::move(Leaders))) {
    Occurrences Each;
    for (const Group &Atomics : Cause)
      for (unsigned Atomic : Atomics)
        Each.push_back({Atomic});
    Observation Seen = observe(Facts, Kind::AtomicContention, std::move(Each));
    long Lanes = std::lround(samplesOf(Facts).contenders(Cause[0][0]));
    unsigned Count = countPerTrip(Facts, Seen);
    Seen.Found.Message =
        render(finding::Contention(Lanes, Count, eachTrip(Facts, Seen)));
    Seen.Found.Metrics = {{"lanes", Lanes}, {"atomics", Count}};
    Seen.Advice = {advice::CombineLanes()};
    grade(Facts, Seen, Evidence::Sound,
          WhatIf().coalesce(instructionsOf(Seen.Groups)));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
