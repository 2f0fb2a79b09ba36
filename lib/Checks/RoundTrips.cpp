// Follows the loads of a loop from their start to the wait for them.

#include "RoundTrips.h"
#include "Dataflow.h"
#include "gestell/Analysis/AccessSamples.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

static bool staysPut(const KernelFacts &Facts, unsigned Access, unsigned Loop) {
  return Loop != NoIndex && isInvariant(Facts, addressOf(Facts, Access), Loop);
}

bool followsLoad(const KernelFacts &Facts, unsigned Load) {
  unsigned Loop = Facts.loopOf(Load);
  bool Follows = false;
  walkBack(Facts, addressOf(Facts, Load), [&](unsigned Index) {
    if (Facts.loopOf(Index) != Loop)
      return false;
    // What each trip reads from one place is in the cache.
    Follows |=
        isFarLoad(Facts.instruction(Index)) && !staysPut(Facts, Index, Loop);
    return !Facts.instruction(Index).accessesMemory();
  });
  return Follows;
}

/// Whether two loads read fields of one record, which is one trip to memory.
static bool sharesSector(const KernelFacts &Facts, unsigned Load,
                         unsigned Other) {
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
    if (!Counts && Loop == NoIndex)
      continue;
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
      if (!isFarLoad(I) || staysPut(Facts, Index, Loop))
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

bool holdsBackLoads(const Instruction &I) {
  return (I.isStore() || I.isAtomic()) &&
         (I.space() == Space::Global || I.space() == Space::Generic);
}

bool isUnmarkedReadOnly(const KernelFacts &Facts, unsigned Load) {
  const Instruction &I = Facts.instruction(Load);
  return isFarLoad(I) && !I.has("CONSTANT") && !I.has("STRONG") &&
         samplesOf(Facts).readsUnwritten(Load);
}

} // namespace gestell
