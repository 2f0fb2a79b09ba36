// local-memory: an array or a struct that stayed in local memory. Accesses at
// constant offsets are there only because something else needs an address, so
// the finding sits on the access with a run-time index, or is a call's frame.

#include "LocalTraffic.h"
#include "gestell/Analysis/Machine.h"

namespace gestell {

namespace {

/// Which calls on a path that runs could take the address of a local object.
struct Callees {
  bool Prints = false;
  bool Others = false;
};

Callees calleesOf(const KernelFacts &Facts) {
  Callees Found;
  for (const Instruction &I : Facts.instructions()) {
    if (I.isCall() && I.Callee == "vprintf")
      Found.Prints = true;
    else if (I.isCall() && runs(Facts, I.index()) && !I.IsLibrary &&
             !I.Callee.starts_with("__"))
      Found.Others = true;
  }
  return Found;
}

Message describe(const KernelFacts &Facts, const Observation &Seen,
                 bool Indexed) {
  unsigned Loop = Seen.Found.Loop.value_or(NoIndex);
  unsigned Loads = 0;
  unsigned Stores = 0;
  for (unsigned Index : instructionsOf(Seen.Groups))
    if (Facts.loopOf(Index) == Loop)
      ++(Facts.instruction(Index).isLoad() ? Loads : Stores);
  std::optional<unsigned> Bytes = Facts.kernel().StackBytes;
  Message Traffic =
      !Loads    ? finding::Stores(Stores)
      : !Stores ? finding::Loads(Loads)
                : finding::Both(finding::Loads(Loads), finding::Stores(Stores));
  return finding::InLocalMemory(Seen.Form == Subkind::CallFrame ? 2 : Indexed,
                                Bytes ? finding::FrameSize(*Bytes) : Message(),
                                Traffic, eachTrip(Facts, Seen));
}

} // namespace

void checkLocalMemory(const KernelFacts &Facts, std::vector<Observation> &Out) {
  LocalTraffic Traffic = localTrafficOf(Facts);
  if (Traffic.Indexed.empty() && Traffic.Fixed.empty())
    return;
  Callees Calls = calleesOf(Facts);
  bool Indexed = llvm::any_of(Traffic.Indexed, [&](unsigned Index) {
    return Facts.instruction(Index).Routine == NoIndex;
  });
  leadWithBusiestLine(Facts, Traffic.Indexed);
  leadWithBusiestLine(Facts, Traffic.Fixed);
  Occurrences Groups;
  for (unsigned Index : llvm::concat<unsigned>(Traffic.Indexed, Traffic.Fixed))
    Groups.push_back({Index});
  bool OnlyPrints = Calls.Prints && !Calls.Others &&
                    llvm::all_of(Groups, [&](const Group &G) {
                      return Facts.instruction(G.front()).isStore();
                    });
  if (OnlyPrints)
    return;

  bool Frame = !Indexed && Calls.Others;
  Observation Seen = observe(Facts, Kind::LocalMemory, std::move(Groups),
                             Frame ? Subkind::CallFrame : Subkind::Plain);
  Finding &Found = Seen.Found;
  Found.Message = render(describe(Facts, Seen, !Traffic.Indexed.empty()));
  Found.Metrics = {{"indexed_accesses", Traffic.Indexed.size()},
                   {"fixed_accesses", Traffic.Fixed.size()}};
  if (Facts.kernel().StackBytes)
    Found.Metrics["stack_bytes"] = *Facts.kernel().StackBytes;
  // An array that neither registers nor shared memory hold is meant as storage.
  constexpr uint64_t RegisterBytes = uint64_t(4) * 255, KiB = 1024;
  uint64_t Bytes = Facts.kernel().StackBytes.value_or(0);
  const Machine *Sm = findMachine(Facts.kernel().Target.Number);
  bool FitsShared =
      !Sm || Bytes * Facts.launch().threads() <= KiB * Sm->SharedKiB;
  bool IsMovable =
      Traffic.Indexed.empty() || Bytes <= RegisterBytes || FitsShared;
  if (!IsMovable)
    Seen.Advice = {advice::KeepLess()};
  else if (Frame)
    Seen.Advice = {advice::InlineForFrame(), advice::PassByValue()};
  else if (Traffic.Indexed.empty())
    Seen.Advice = {advice::NoAddress()};
  else if (!FitsShared)
    Seen.Advice = {advice::UnrollIndexing()};
  else
    Seen.Advice = {advice::UnrollIndexing(), advice::UseSharedMemory()};

  constexpr double MinShareInLoop = 0.002;
  constexpr double MinShareElsewhere = 0.02;
  bool InLoop = llvm::any_of(Seen.Groups, [&](const Group &G) {
    return isInHotLoop(Facts, G.front());
  });
  Group InCallees;
  // A callee reaches its caller's frame by generic accesses.
  for (const Instruction &I : Facts.instructions())
    if (Frame && I.Routine != NoIndex && I.space() == Space::Generic)
      InCallees.push_back(I.index());
  double Share = shareOf(Facts, Seen) + shareOf(Facts, InCallees);
  WhatIf Cure = WhatIf().remove(instructionsOf(Seen.Groups)).remove(InCallees);
  grade(Facts, Seen,
        evidence(IsMovable, IsMovable && Share >= (InLoop ? MinShareInLoop
                                                          : MinShareElsewhere)),
        std::move(Cure));
  Out.push_back(std::move(Seen));
}

} // namespace gestell
