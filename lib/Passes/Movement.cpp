// Tells a real move of an instruction from a block that was merged or split. A
// move changes the loop or the condition under which the instruction runs.

#include "Movement.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace gestell {

void rememberSurroundings(TrackedBlock &Tracked, const Tracker &Known) {
  const BasicBlock &B = *Tracked.get();
  Tracked.Terminator = B.empty() ? 0 : Known.node(&B.back());
  Tracked.Fork = Tracked.Join = nullptr;
  const BasicBlock *Before = B.getSinglePredecessor();
  if (!Before || Before->getSingleSuccessor() ||
      isa<Constant>(Before->getTerminator()->getOperand(0)))
    return;
  Tracked.Fork = Known.findBlock(Before);
  if (const BasicBlock *After = B.getSingleSuccessor();
      After && !After->getSinglePredecessor())
    Tracked.Join = Known.findBlock(After);
}

Movement MoveClassifier::withinNest(const BasicBlock *From,
                                    const BasicBlock *To) const {
  if (!Nest || Nest->contains(From) == Nest->contains(To))
    return {};
  return {Nest->contains(From) ? Detail::OutOfLoop : Detail::IntoLoop,
          Nest->getStartLoc().get()};
}

Movement MoveClassifier::classify(const TrackedBlock &From,
                                  const TrackedBlock &To) {
  BasicBlock *Old = From.get(), *New = To.get();
  if (!Old) {
    if (InLoopPass || !From.Join)
      return {};
    return {&To == From.Join   ? Detail::Later
            : &To == From.Fork ? Detail::Speculated
                               : Detail::None};
  }
  if (Old->getParent() != New->getParent() || Old->empty())
    return {};
  bool TailLeft = Known.node(&Old->back()) != From.Terminator;
  bool TailCame = Known.node(&New->back()) == From.Terminator;
  bool HeadLeft =
      New->getSingleSuccessor() == Old && Old->getSinglePredecessor() == New;
  if (TailCame || (To.Born == Round && (TailLeft || HeadLeft)))
    return {};
  // Analysing the function after each loop's pass would be quadratic.
  if (InLoopPass)
    return withinNest(Old, New);
  if (Analysed != New->getParent()) {
    Analysed = New->getParent();
    DT.recalculate(*New->getParent());
    LI.releaseMemory();
    LI.analyze(DT);
  }
  Movement Found = movementBetween<BasicBlock>(Old, New, LI, DT);
  if (Found.How == Detail::Earlier && &To == From.Fork)
    Found.How = Detail::Speculated;
  return Found;
}

} // namespace gestell
