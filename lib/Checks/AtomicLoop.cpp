// atomic-loop: an update of memory that reads the old value, computes, and
// retries a compare-and-swap until no other thread came between. A lock, whose
// new value is fixed, and a probe, whose address moves on, are not this.

#include "Checks.h"
#include "Dataflow.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

namespace {

/// What the loop does to the old value.
enum class Update : uint8_t { Other, Add, Extreme, HalfAdd, PartOfWord };

SmallVector<unsigned, 4> newValueOf(const KernelFacts &Facts,
                                    const Instruction &Swap) {
  return valuesOf(Facts, Swap.index(), Swap.lastOperand());
}

/// For a generic address, ptxas tries the native atomic first. It then asks for
/// the address's space, and loops only if that is shared memory.
bool isFallback(const KernelFacts &Facts, const Instruction &Swap) {
  constexpr unsigned Reach = 10;
  return Swap.space() == Space::Shared &&
         llvm::any_of(
             Facts.instructions().take_front(Swap.index()).take_back(Reach),
             [](const Instruction &Before) { return Before.is("QSPC"); });
}

bool retries(const KernelFacts &Facts, const Instruction &Swap) {
  unsigned Loop = Facts.loopOf(Swap.index());
  return Swap.isAtomic() && (Swap.has("CAS") || Swap.has("CAST")) &&
         Loop != NoIndex && runs(Facts, Swap.index()) &&
         isInvariant(Facts, addressOf(Facts, Swap.index()), Loop) &&
         !isInvariant(Facts, newValueOf(Facts, Swap), Loop) &&
         decidesExit(Facts, Swap.index(), Loop);
}

Update updateOf(const KernelFacts &Facts, const Instruction &Swap) {
  constexpr int64_t WordMask = 0xfffffffc;
  bool Masked = false;
  walkBack(Facts, addressOf(Facts, Swap.index()), [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    Masked |= I.is("LOP3") && llvm::any_of(I.sources(), [](const Operand &Op) {
                return Op.isImmediate() && Op.Value == WordMask;
              });
    return passesOn(I);
  });
  Update Found = Masked ? Update::PartOfWord : Update::Other;
  walkBack(Facts, newValueOf(Facts, Swap), [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    if (I.accessesMemory() || Facts.loopOf(Index) != Facts.loopOf(Swap.index()))
      return false;
    if (I.is("HADD2") && !I.has("F32"))
      Found = Update::HalfAdd;
    else if (Found == Update::Other && I.isAny({"FADD", "DADD"}))
      Found = Update::Add;
    else if (Found == Update::Other && I.is("FMNMX"))
      Found = Update::Extreme;
    return true;
  });
  return Found;
}

Message adviseOnUpdate(Update What, Space Where) {
  switch (What) {
  case Update::Add:
    return Where == Space::Shared ? advice::SumInWarp() : advice::NativeAdd();
  case Update::Extreme:
    return advice::IntegerExtreme();
  case Update::HalfAdd:
    return advice::AddPair();
  case Update::PartOfWord:
    return advice::WholeWord();
  case Update::Other:
    break;
  }
  return advice::CombineInWarp();
}

} // namespace

void checkAtomicLoop(const KernelFacts &Facts, std::vector<Observation> &Out) {
  Occurrences All;
  for (const Instruction &I : Facts.instructions()) {
    if (!retries(Facts, I))
      continue;
    Group &Members = All.emplace_back(Group{I.index()});
    for (unsigned Index : Facts.flow().instructionsOf(Facts.loopOf(I.index())))
      if (Index != I.index() && runs(Facts, Index))
        Members.push_back(Index);
  }
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Observation Seen = observe(Facts, Kind::AtomicLoop, std::move(Cause));
    const Group &First = Seen.Groups.front();
    const Instruction &Swap = Facts.instruction(First.front());
    bool Fenced = llvm::any_of(First, [&](unsigned Index) {
      return Facts.instruction(Index).is("MEMBAR");
    });
    Finding &Found = Seen.Found;
    Found.Message = render(finding::Retries(Swap.space() == Space::Shared,
                                            Swap.Opcode, First.size(), Fenced));
    Found.Metrics = {{"loops", Seen.Groups.size()},
                     {"instructions", First.size()}};
    Seen.Advice = {adviseOnUpdate(updateOf(Facts, Swap), Swap.space())};
    // Once the warp has combined its values, few threads are left to collide.
    constexpr double MinShare = 0.05;
    // A native atomic is one access where a try is two, and is never repeated.
    constexpr double Kept = 0.25;
    bool Collides =
        !Facts.lanes().isLeaderOnly(Swap.index()) && !isFallback(Facts, Swap);
    grade(Facts, Seen,
          evidence(Collides, Collides && shareOf(Facts, Seen) >= MinShare),
          WhatIf().scale(instructionsOf(Seen.Groups), Kept));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
