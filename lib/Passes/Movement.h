// Tells a real move of an instruction from a block that was merged or split.

#ifndef GESTELL_LIB_PASSES_MOVEMENT_H
#define GESTELL_LIB_PASSES_MOVEMENT_H

#include "Tracker.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace gestell {

struct Movement {
  Detail How = Detail::None; ///< None if nothing really moved.
  const llvm::DILocation *Loop = nullptr;
};

/// Classifies a move between two blocks of one function, given its loops. The
/// same rule serves IR and machine code.
template <typename Block, typename Loops, typename Dominators>
Movement movementBetween(const Block *From, const Block *To, const Loops &LI,
                         const Dominators &DT) {
  auto Outermost = [&](const Block *In, const Block *NotIn) {
    decltype(LI.getLoopFor(In)) Found = nullptr;
    for (auto *L = LI.getLoopFor(In); L && !L->contains(NotIn);
         L = L->getParentLoop())
      Found = L;
    return Found;
  };
  if (auto *Left = Outermost(From, To); Left && !DT.dominates(From, To))
    return {Detail::OutOfLoop, Left->getStartLoc().get()};
  if (auto *Entered = Outermost(To, From))
    return {Detail::IntoLoop, Entered->getStartLoc().get()};
  return {DT.dominates(To, From) ? Detail::Earlier : Detail::Later};
}

/// Classifies the moves of one pass.
class MoveClassifier {
public:
  /// \p Nest is the loop that a loop pass worked on, if it still exists.
  MoveClassifier(const Tracker &Known, unsigned Round, bool InLoopPass,
                 const llvm::Loop *Nest)
      : Known(Known), Round(Round), InLoopPass(InLoopPass), Nest(Nest) {}

  Movement classify(const TrackedBlock &From, const TrackedBlock &To);

private:
  Movement withinNest(const llvm::BasicBlock *From,
                      const llvm::BasicBlock *To) const;

  const Tracker &Known;
  unsigned Round;
  bool InLoopPass;
  const llvm::Loop *Nest;
  // Private analyses: asking the pass manager would change what it has cached.
  const llvm::Function *Analysed = nullptr;
  llvm::DominatorTree DT;
  llvm::LoopInfo LI;
};

/// Brings what is remembered of a block's surroundings up to date.
void rememberSurroundings(TrackedBlock &Tracked, const Tracker &Known);

} // namespace gestell

#endif
