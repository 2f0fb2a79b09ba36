// Pairs each wait on a scoreboard with the instructions that set it.

#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Analysis/Machine.h"

using namespace gestell;

/// The first instruction of the loop whose last branch back is \p I, or
/// NoIndex.
static unsigned loopEndedBy(const KernelFacts &Facts, const Instruction &I) {
  if (!I.isBranch() || I.Targets.size() != 1 || I.Targets[0] > I.index())
    return NoIndex;
  unsigned Index = Facts.loopOf(I.Targets[0]);
  bool IsLast = Index != NoIndex && Facts.loops()[Index].Latches.back() ==
                                        Facts.flow().blockOf(I.index());
  return IsLast ? I.Targets[0] : NoIndex;
}

std::vector<SmallVector<unsigned, 2>>
gestell::awaitedResults(const KernelFacts &Facts) {
  std::vector<SmallVector<unsigned, 2>> Awaited(Facts.instructions().size());
  std::array<SmallVector<unsigned, 2>, Scoreboards> Pending;
  auto Wait = [&](const Instruction &I) {
    for (unsigned Board = 0; Board != Scoreboards; ++Board) {
      if (!(I.Control.WaitMask >> Board & 1))
        continue;
      llvm::append_range(Awaited[I.index()], Pending[Board]);
      Pending[Board].clear();
    }
  };
  for (const Instruction &I : Facts.instructions()) {
    Wait(I);
    if (I.Control.WriteBarrier < Scoreboards)
      Pending[I.Control.WriteBarrier].push_back(I.index());
    unsigned First = loopEndedBy(Facts, I);
    if (First == NoIndex)
      continue;
    // What is still pending at a branch back is waited for in the next trip.
    auto AtExit = Pending;
    for (auto &Setters : Pending)
      llvm::erase_if(Setters, [&](unsigned Inst) { return Inst < First; });
    for (unsigned Inst : llvm::seq(First, I.index()))
      Wait(Facts.instruction(Inst));
    Pending = std::move(AtExit);
  }
  for (SmallVector<unsigned, 2> &Setters : Awaited) {
    llvm::sort(Setters);
    Setters.erase(llvm::unique(Setters), Setters.end());
  }
  return Awaited;
}
