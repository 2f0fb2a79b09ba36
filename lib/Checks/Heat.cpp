// How often code runs, in the terms that severities and messages use.

#include "Checks.h"
#include "gestell/Analysis/Lanes.h"
#include <cmath>

namespace gestell {

namespace {

/// The weight of the part of one of ptxas's routines that \p Call is due.
double weightBehind(const KernelFacts &Facts, const Instruction &Call) {
  if (!Call.isCall() || Call.Targets.empty() || Facts.isCold(Call.index()))
    return 0;
  unsigned Entry = Call.Targets.front();
  const Subroutine *Callee = Facts.kernel().routineOf(Facts.instruction(Entry));
  if (!Callee || !Callee->IsInternal || Facts.weight(Entry) == 0)
    return 0;
  double Weight = 0;
  for (unsigned Index = Callee->Begin; Index < Callee->End; ++Index)
    Weight += Facts.weight(Index);
  return Weight * Facts.weight(Call.index()) / Facts.weight(Entry);
}

bool isUnderHotLoop(const KernelFacts &Facts, unsigned Index) {
  for (unsigned Loop = Facts.loopOf(Index); Loop != NoIndex;
       Loop = Facts.loops()[Loop].Parent)
    if (Facts.loopFacts(Loop).Hot)
      return true;
  // A routine that is entered this often is called from a loop, or as good as.
  constexpr double ManyCalls = 16;
  return Facts.instruction(Index).Routine != NoIndex &&
         Facts.weight(Index) >= ManyCalls;
}

} // namespace

double shareOf(const KernelFacts &Facts, ArrayRef<unsigned> Instructions) {
  double Weight = 0;
  for (unsigned Index : Instructions)
    Weight +=
        Facts.weight(Index) + weightBehind(Facts, Facts.instruction(Index));
  return Weight > 0 ? std::min(1.0, Weight / Facts.totalWeight()) : 0;
}

double shareOf(const KernelFacts &Facts, const Observation &Seen) {
  return shareOf(Facts, instructionsOf(Seen.Groups));
}

bool runs(const KernelFacts &Facts, unsigned Index) {
  return !Facts.isCold(Index);
}

bool isInHotLoop(const KernelFacts &Facts, unsigned Index) {
  return runs(Facts, Index) && isUnderHotLoop(Facts, Index) &&
         !Facts.lanes().isTail(Index);
}

bool isHot(const KernelFacts &Facts, unsigned Index) {
  if (!runs(Facts, Index) || Facts.lanes().isTail(Index))
    return false;
  if (isUnderHotLoop(Facts, Index) || Facts.hottestLoop() == NoIndex)
    return true;
  constexpr double MinStraightShare = 0.3;
  return Facts.schedule(NoIndex).IssueCycles >=
         MinStraightShare * Facts.totalWeight();
}

std::vector<unsigned> ownInstructions(const KernelFacts &Facts,
                                      unsigned LoopIndex) {
  const ControlFlow &Flow = Facts.flow();
  std::vector<unsigned> Own;
  auto Take = [&](const Block &B) {
    for (unsigned Index = B.Begin; B.Loop == LoopIndex && Index < B.End;
         ++Index)
      if (runs(Facts, Index))
        Own.push_back(Index);
  };
  if (LoopIndex == NoIndex)
    llvm::for_each(Flow.blocks(), Take);
  else
    for (unsigned Index : Flow.loops()[LoopIndex].Blocks)
      Take(Flow.block(Index));
  return Own;
}

std::vector<unsigned> loadsIn(const KernelFacts &Facts, unsigned LoopIndex) {
  std::vector<unsigned> Loads = ownInstructions(Facts, LoopIndex);
  llvm::erase_if(Loads, [&](unsigned Index) {
    return !Facts.instruction(Index).isLoad();
  });
  return Loads;
}

bool isSubstantial(const KernelFacts &Facts, const Observation &Seen,
                   double MinShare) {
  return shareOf(Facts, Seen) >= MinShare &&
         isHot(Facts, Seen.Groups.front().front());
}

unsigned countPerTrip(const KernelFacts &Facts, const Observation &Seen) {
  unsigned Loop = Seen.Found.Loop.value_or(NoIndex);
  return llvm::count_if(instructionsOf(Seen.Groups), [&](unsigned Index) {
    return Facts.loopOf(Index) == Loop;
  });
}

Message eachTrip(const KernelFacts &Facts, const Observation &Seen) {
  if (!Seen.Found.Loop)
    return {};
  const Frame *Source = Facts.loopFacts(*Seen.Found.Loop).Source;
  if (Source && Source->Line)
    return finding::EachTrip(Source->Line);
  const Block &Header =
      Facts.flow().block(Facts.loops()[*Seen.Found.Loop].Header);
  return finding::EachTripAt(
      text("{0:x}", Facts.instruction(Header.Begin).Offset));
}

Message percent(double Share) {
  return Share < 0.005 ? finding::UnderOnePercent()
                       : finding::Percent(std::lround(100 * Share));
}

} // namespace gestell
