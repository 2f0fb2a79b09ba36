// strong-atomic: an atomic operation that is sequentially consistent across the
// whole system. That is what one gets by naming no order and no scope, and it
// costs a fence before the operation and a flush of L1 after it.

#include "Checks.h"

namespace gestell {

/// The atomic that \p Fence is a part of, and then its fences; or nothing.
static Group fencedAtomic(const KernelFacts &Facts, const Instruction &Fence) {
  // A compare-and-swap of half a word has its masks in between.
  constexpr size_t Reach = 48;
  // __threadfence_system() is a membar, and a statement of its own.
  const PtxStatement *Statement = Facts.ptxOf(Fence.index());
  SourceLine Place = placeOf(Facts, Fence.index());
  if (Statement ? !Statement->is("fence") : !Place)
    return {};
  Group Members = {NoIndex, Fence.index()};
  for (const Instruction &I :
       Facts.instructions().drop_front(Fence.index() + 1).take_front(Reach)) {
    if (I.is("MEMBAR"))
      break;
    if (SourceLine Own = placeOf(Facts, I.index());
        Own.Line != Place.Line || Own.Column != Place.Column)
      continue;
    if (I.isAtomic() && Members.front() == NoIndex)
      Members.front() = I.index();
    else if (I.isAny({"ERRBAR", "CGAERRBAR", "CCTL"}))
      Members.push_back(I.index());
  }
  return Members.front() == NoIndex ? Group() : Members;
}

void checkStrongAtomic(const KernelFacts &Facts,
                       std::vector<Observation> &Out) {
  Occurrences All;
  for (const Instruction &I : Facts.instructions())
    if (I.is("MEMBAR") && I.has("SC") && I.has("SYS") && runs(Facts, I.index()))
      if (Group Members = fencedAtomic(Facts, I); !Members.empty())
        All.push_back(std::move(Members));
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Observation Seen = observe(Facts, Kind::StrongAtomic, std::move(Cause));
    const Instruction &Atomic = Facts.instruction(Seen.Groups.front().front());
    Seen.Found.Message =
        render(finding::FencedAtomic(Atomic.has("CAS"), eachTrip(Facts, Seen)));
    Seen.Found.Metrics["fences"] = Seen.Groups.size();
    Seen.Advice = {advice::RelaxAtomic()};
    WhatIf Relaxed;
    for (const Group &Members : Seen.Groups)
      Relaxed.remove(ArrayRef(Members).drop_front());
    grade(Facts, Seen, Evidence::Sound, std::move(Relaxed));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
