// Tells a real move of an instruction from a block that was merged or split. A
// move changes the loop or the condition under which the instruction runs.

#include "Movement.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace gestell {

void rememberSurroundings(SeenBlock &Seen, const Tracker &Known) {
  const BasicBlock &B = *Seen.get();
  Seen.Terminator = B.empty() ? 0 : Known.node(&B.back());
  Seen.Fork = Seen.Join = nullptr;
  const BasicBlock *Before = B.getSinglePredecessor();
  if (!Before || Before->getSingleSuccessor() ||
      isa<Constant>(Before->getTerminator()->getOperand(0)))
    return;
  Seen.Fork = Known.findBlock(Before);
  if (const BasicBlock *After = B.getSingleSuccessor();
      After && !After->getSinglePredecessor())
    Seen.Join = Known.findBlock(After);
}

Movement MoveJudge::withinNest(const BasicBlock *From,
                               const BasicBlock *To) const {
  if (!Nest || Nest->contains(From) == Nest->contains(To))
    return {};
  return {Nest->contains(From) ? Detail::OutOfLoop : Detail::IntoLoop,
          Nest->getStartLoc().get()};
}

Movement MoveJudge::judge(const SeenBlock &From, const SeenBlock &To) {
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
