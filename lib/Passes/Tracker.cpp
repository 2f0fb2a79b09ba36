// Keeps the identity of each instruction and block while passes run.

#include "Tracker.h"

using namespace llvm;

namespace gestell {

void TrackedBlock::deleted() {
  Owner->Blocks.erase(getValPtr());
  setValPtr(nullptr);
}

void TrackedInstruction::deleted() {
  Owner->Erased.push_back(Was);
  Owner->Instructions.erase(getValPtr());
  Owner->Retired.push_back(this);
  setValPtr(nullptr);
}

void TransientValue::deleted() {
  Owner->Transients.erase(getValPtr());
  setValPtr(nullptr);
}

void TransientValue::allUsesReplacedWith(Value *New) {
  Owner->redirectUsers(getValPtr(), New);
}

/// An operand replaced by its equal is no edit of the user.
void Tracker::redirectUsers(Value *Old, Value *New) {
  uint64_t Change = weight(New) - weight(Old);
  for (User *U : Old->users())
    if (TrackedInstruction *Tracked = find(U))
      Tracked->Was.Operands += Change;
  if (isa<Instruction>(New) && !find(New) && Transients.insert(New).second)
    TransientStore.emplace_back(New, *this);
}

void Tracker::clearPendingChanges() {
  Erased.clear();
  Replaced.clear();
  Transients.clear();
  TransientStore.clear();
}

void Tracker::recycle() {
  append_range(Unused, Retired);
  Retired.clear();
}

void TrackedInstruction::allUsesReplacedWith(Value *New) {
  auto *Old = cast<Instruction>(getValPtr());
  Owner->redirectUsers(Old, New);
  if (!isa<Instruction>(New))
    return;
  Replacement &R = Owner->Replaced.emplace_back();
  R.Old = Was;
  R.New = New;
  R.OldAddress = Old;
  constexpr unsigned MostOperands = 8;
  for (Value *Operand : Old->operand_values())
    if (NodeId N = Owner->node(Operand);
        N && R.OperandNodes.size() < MostOperands)
      R.OperandNodes.push_back(N);
}

TrackedInstruction &Tracker::add(Instruction &I) {
  if (Unused.empty())
    Unused.push_back(
        &InstructionStore.emplace_back(*this, InstructionStore.size()));
  TrackedInstruction &Tracked = *Unused.back();
  Unused.pop_back();
  Tracked.follow(I);
  Tracked.Was = {};
  Instructions[&I] = &Tracked;
  return Tracked;
}

TrackedBlock &Tracker::block(BasicBlock &B, unsigned Round) {
  TrackedBlock *&Tracked = Blocks[&B];
  if (!Tracked)
    Tracked = &BlockStore.emplace_back(B, *this, Round);
  return *Tracked;
}

} // namespace gestell
