// spill: values that did not fit in registers, and went to local memory. All of
// a kernel's spills have one cause, the demand for registers, so they are one
// finding. It sits on the loop that reloads most.

#include "LocalTraffic.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace gestell {

namespace {

/// The loop, or NoIndex, in which \p Reloads weigh most.
unsigned busiestLoop(const KernelFacts &Facts, ArrayRef<unsigned> Reloads) {
  std::map<unsigned, double> Weights;
  for (unsigned Index : Reloads)
    Weights[Facts.loopOf(Index)] += Facts.weight(Index);
  return llvm::max_element(Weights, llvm::less_second())->first;
}

/// The most registers that the kernel may have, where something says so.
std::optional<unsigned> registerCap(const KernelFacts &Facts) {
  constexpr unsigned HardwareCap = 255;
  const Kernel &K = Facts.kernel();
  return K.Registers && *K.Registers < HardwareCap ? K.Registers : std::nullopt;
}

Message describe(const KernelFacts &Facts, const Observation &Seen) {
  unsigned Loop = Seen.Found.Loop.value_or(NoIndex);
  unsigned Reloads = 0;
  unsigned Stores = 0;
  for (unsigned Index : Seen.Groups.front())
    if (Facts.loopOf(Index) == Loop)
      ++(Facts.instruction(Index).isLoad() ? Reloads : Stores);
  Message What = !Stores    ? finding::SpillReloads(Reloads)
                 : !Reloads ? finding::SpillStores(Stores)
                            : finding::Both(finding::SpillReloads(Reloads),
                                            finding::Stores(Stores));
  return finding::Spills(What, Seen.Found.Loop ? eachTrip(Facts, Seen)
                                               : finding::EachThread());
}

/// The source asked for these, with the pragma enable_smem_spilling.
void noteSharedSpills(const KernelFacts &Facts, std::vector<Observation> &Out) {
  Group All;
  unsigned Reloads = 0;
  for (const Instruction &I : Facts.instructions())
    if (I.IsSpill && I.space() == Space::Shared) {
      All.push_back(I.index());
      Reloads += I.isLoad();
    }
  if (All.empty())
    return;
  leadWithBusiestLine(Facts, All);
  Observation Seen = observe(Facts, Kind::Spill, {All});
  Seen.Found.Message =
      render(finding::SpillsToShared(Reloads, All.size() - Reloads));
  Seen.Found.Metrics = {{"shared_reloads", Reloads},
                        {"shared_stores", All.size() - Reloads}};
  Seen.Advice = {advice::FewerLiveValues()};
  grade(Facts, Seen, Evidence::Doubtful, WhatIf().remove(All));
  Out.push_back(std::move(Seen));
}

} // namespace

void checkSpill(const KernelFacts &Facts, std::vector<Observation> &Out) {
  Group All = localTrafficOf(Facts).Spills;
  if (All.empty())
    return noteSharedSpills(Facts, Out);
  Group Reloads = llvm::filter_to_vector<4>(
      All, [&](unsigned Index) { return Facts.instruction(Index).isLoad(); });
  unsigned Loop = busiestLoop(Facts, Reloads.empty() ? All : Reloads);
  leadWithBusiestLine(Facts, All);
  std::stable_partition(All.begin(), All.end(), [&](unsigned Index) {
    return Facts.loopOf(Index) == Loop &&
           (Reloads.empty() || Facts.instruction(Index).isLoad());
  });

  Observation Seen = observe(Facts, Kind::Spill, {All});
  Finding &Found = Seen.Found;
  // Spill code only borrows the line of a neighbour; the loop's is its own.
  if (const Frame *Source =
          Loop == NoIndex ? nullptr : Facts.loopFacts(Loop).Source)
    Found.Source = {Source->File, Source->Line, Source->Column};
  Found.Message = render(describe(Facts, Seen));
  Found.Metrics = {{"reloads", Reloads.size()},
                   {"stores", All.size() - Reloads.size()}};
  if (Facts.kernel().SpillBytes)
    Found.Metrics["spill_bytes"] = *Facts.kernel().SpillBytes;
  if (std::optional<unsigned> Cap = registerCap(Facts))
    Seen.Advice = {advice::AllowRegisters(*Cap), advice::FewerLiveValues()};
  else
    Seen.Advice = {advice::SmallerTile(), advice::UnrollLess()};

  constexpr double MinShareInLoop = 0.002;
  constexpr double MinShareElsewhere = 0.02;
  double MinShare =
      isInHotLoop(Facts, All.front()) ? MinShareInLoop : MinShareElsewhere;
  grade(Facts, Seen, evidence(true, shareOf(Facts, All) >= MinShare),
        WhatIf().remove(All));
  Out.push_back(std::move(Seen));
}

} // namespace gestell
