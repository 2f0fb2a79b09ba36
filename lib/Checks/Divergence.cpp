// divergence: a branch parts the lanes of a warp, and both sides do real work,
// so they take turns. With one side empty, as in a guard, a tail or a reduction
// tree, no lane waits for work that is not its own.

#include "Checks.h"
#include "Dataflow.h"
#include "gestell/Analysis/Lanes.h"
#include <cmath>
#include <set>

namespace gestell {

namespace {

/// The code that only one way out of a branch leads to.
class BranchSides {
public:
  explicit BranchSides(const KernelFacts &Facts);

  /// The successors of a block that start a side, the heaviest first.
  SmallVector<unsigned, 2> of(unsigned BlockIndex) const;
  double weight(unsigned Side) const { return Below[Side]; }
  Group instructions(unsigned Side) const;

private:
  bool startsSide(unsigned From, unsigned To) const;

  const KernelFacts &Facts;
  const ControlFlow &Flow;
  /// The weight of all that a block dominates, and its children in that tree.
  std::vector<double> Below;
  std::vector<SmallVector<unsigned, 2>> Children;
};

BranchSides::BranchSides(const KernelFacts &Facts)
    : Facts(Facts), Flow(Facts.flow()), Below(Flow.blocks().size()),
      Children(Flow.blocks().size()) {
  // Subroutines follow the body, so most callees are weighed before their
  // calls.
  for (unsigned Index : llvm::reverse(Flow.order())) {
    const Block &B = Flow.block(Index);
    for (unsigned Inst : B.instructions()) {
      const Instruction &I = Facts.instruction(Inst);
      if (Facts.lanes().isTail(Inst) || I.category() == Category::Convergence)
        continue;
      Below[Index] += Facts.weight(Inst);
      if (I.isCall() && !I.Targets.empty() && Facts.weight(I.Targets[0]) > 0)
        Below[Index] += Below[Flow.blockOf(I.Targets[0])] * Facts.weight(Inst) /
                        Facts.weight(I.Targets[0]);
    }
    if (B.Dominator != NoIndex) {
      Below[B.Dominator] += Below[Index];
      Children[B.Dominator].push_back(Index);
    }
  }
}

bool BranchSides::startsSide(unsigned From, unsigned To) const {
  const Block &B = Flow.block(From);
  if (Flow.postDominates(To, From) || Flow.dominates(To, From))
    return false;
  // Another way in is fine if it is the next test of a chain such as `a && b`.
  constexpr unsigned LongestTest = 8;
  return llvm::all_of(Flow.block(To).Predecessors, [&](unsigned Other) {
    const Block &Test = Flow.block(Other);
    return Other == From || Flow.dominates(To, Other) ||
           (llvm::is_contained(B.Successors, Other) &&
            Test.Successors.size() == 2 && Test.size() <= LongestTest);
  });
}

SmallVector<unsigned, 2> BranchSides::of(unsigned BlockIndex) const {
  const Block &B = Flow.block(BlockIndex);
  SmallVector<unsigned, 2> Sides;
  for (unsigned To : B.Successors) {
    // Lanes that leave a loop wait for the others, and then all go on together.
    bool Leaves = B.Loop != NoIndex && !Flow.loopHasBlock(B.Loop, To);
    if (!Leaves && !llvm::is_contained(Sides, To) && startsSide(BlockIndex, To))
      Sides.push_back(To);
  }
  llvm::stable_sort(
      Sides, [&](unsigned A, unsigned B) { return Below[A] > Below[B]; });
  return Sides;
}

Group BranchSides::instructions(unsigned Side) const {
  Group All;
  for (SmallVector<unsigned> Work{Side}; !Work.empty();) {
    unsigned Index = Work.pop_back_val();
    llvm::append_range(Work, Children[Index]);
    for (unsigned Inst : Flow.block(Index).instructions())
      if (runs(Facts, Inst))
        All.push_back(Inst);
  }
  llvm::sort(All);
  return All;
}

/// Whether most of \p Lighter is source code that \p Heavier has as well,
/// through the same calls. Only a pass can have put it on both sides.
bool isDuplicated(const KernelFacts &Facts, unsigned Branch,
                  ArrayRef<unsigned> Heavier, ArrayRef<unsigned> Lighter) {
  using Stack = SmallVector<std::tuple<StringRef, unsigned, unsigned>, 2>;
  unsigned BranchLine = placeOf(Facts, Branch).Line;
  auto StackOf = [&](unsigned Index) {
    Stack Places;
    for (const Frame &F : Facts.instruction(Index).frames())
      Places.emplace_back(F.File, F.Line, F.Column);
    return Places;
  };
  std::set<Stack> Known;
  for (unsigned Index : Heavier)
    if (unsigned Line = placeOf(Facts, Index).Line; Line && Line != BranchLine)
      Known.insert(StackOf(Index));
  double Balance = 0;
  for (unsigned Index : Lighter)
    Balance += (Known.count(StackOf(Index)) ? 1 : -1) * Facts.weight(Index);
  return Balance > 0;
}

/// Data that went through an exchange between lanes is often the same in all.
bool testsExchangedData(const KernelFacts &Facts, unsigned Branch) {
  bool Exchanged = false;
  walkBack(Facts, Facts.defUse().reads(Branch), [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    Exchanged |= I.category() == Category::Warp;
    return !I.accessesMemory();
  });
  return Exchanged;
}

Observation describeSplit(const KernelFacts &Facts, const BranchSides &Sides,
                          Occurrences Cause) {
  unsigned Branch = Cause.front().front();
  SmallVector<unsigned, 2> Ways = Sides.of(Facts.flow().blockOf(Branch));
  bool Duplicated = isDuplicated(Facts, Branch, Sides.instructions(Ways[0]),
                                 Sides.instructions(Ways[1]));
  // All but the heaviest side is time that a uniform branch would not take.
  double Extra = 0;
  WhatIf Cure;
  for (const Group &Members : Cause) {
    SmallVector<unsigned, 2> Own = Sides.of(Facts.flow().blockOf(Members[0]));
    for (unsigned Side : llvm::drop_begin(Own)) {
      Extra += Sides.weight(Side);
      Cure.remove(Sides.instructions(Side));
    }
  }
  Observation Seen =
      observe(Facts, Kind::Divergence, std::move(Cause),
              Duplicated ? Subkind::DuplicatedCode : Subkind::Plain);

  const LaneAnalysis &Lanes = Facts.lanes();
  bool OnData = Lanes.branch(Branch) != Uniformity::Divergent;
  auto Work = [&](unsigned Side) {
    return std::round(Sides.weight(Side) / Facts.weight(Branch));
  };
  Finding &Found = Seen.Found;
  Found.Message =
      render(finding::TakeTurns(OnData, Duplicated, std::llround(Work(Ways[0])),
                                std::llround(Work(Ways[1]))));
  Found.Metrics["longer_side_instructions"] = Work(Ways[0]);
  Found.Metrics["shorter_side_instructions"] = Work(Ways[1]);
  Seen.Advice = {Duplicated ? advice::OneCopy()
                 : OnData   ? advice::GroupItems()
                            : advice::UniformBranch()};

  // Data may well agree within a warp, so more must be at stake.
  double LeastWork = OnData ? 32 : 12;
  double LeastShare = OnData ? 0.2 : 0.1;
  bool Parts =
      Work(Ways[1]) >= LeastWork && (OnData || Lanes.splitShare(Branch) > 0.5);
  grade(Facts, Seen,
        evidence(Parts && !OnData,
                 Parts && Extra >= LeastShare * Facts.totalWeight()),
        std::move(Cure));
  return Seen;
}

} // namespace

void checkDivergence(const KernelFacts &Facts, std::vector<Observation> &Out) {
  constexpr double LeastWork = 8;
  const ControlFlow &Flow = Facts.flow();
  const LaneAnalysis &Lanes = Facts.lanes();
  BranchSides Sides(Facts);
  // A branch on a side of one that is reported is part of the same choice.
  std::vector<bool> Covered(Flow.blocks().size());
  Occurrences All;
  for (unsigned Index : Flow.order()) {
    unsigned Branch = Flow.block(Index).last();
    const Instruction &I = Facts.instruction(Branch);
    if (!I.isBranch() || Covered[Index] || I.IsLibrary ||
        Facts.weight(Branch) == 0 || Lanes.isTail(Branch) ||
        Facts.anchorOf(Branch) != Branch)
      continue;
    SmallVector<unsigned, 2> Ways = Sides.of(Index);
    if (Ways.size() < 2 ||
        Sides.weight(Ways[1]) < LeastWork * Facts.weight(Branch))
      continue;
    if (Lanes.branch(Branch) != Uniformity::Divergent &&
        (!Lanes.branchesOnData(Branch) || testsExchangedData(Facts, Branch)))
      continue;
    Group &Members = All.emplace_back(Group{Branch});
    for (unsigned Side : Ways)
      llvm::append_range(Members, Sides.instructions(Side));
    for (unsigned Inst : Members)
      Covered[Flow.blockOf(Inst)] = true;
  }
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All)))
    Out.push_back(describeSplit(Facts, Sides, std::move(Cause)));
}

} // namespace gestell
