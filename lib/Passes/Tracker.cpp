// Keeps the identity of each instruction and block while passes run.

#include "Tracker.h"

using namespace llvm;

namespace gestell {

void SeenBlock::deleted() {
  Owner->Blocks.erase(getValPtr());
  setValPtr(nullptr);
}

void SeenInstruction::deleted() {
  Owner->Erased.push_back(Was);
  Owner->Instructions.erase(getValPtr());
  Owner->Retired.push_back(this);
  setValPtr(nullptr);
}

void Interim::deleted() {
  Owner->Interims.erase(getValPtr());
  setValPtr(nullptr);
}

void Interim::allUsesReplacedWith(Value *New) {
  Owner->redirectUsers(getValPtr(), New);
}

/// An operand replaced by its equal is no edit of the user.
void Tracker::redirectUsers(Value *Old, Value *New) {
  uint64_t Change = weight(New) - weight(Old);
  for (User *U : Old->users())
    if (SeenInstruction *Seen = find(U))
      Seen->Was.Operands += Change;
  if (isa<Instruction>(New) && !find(New) && Interims.insert(New).second)
    InterimStore.emplace_back(New, *this);
}

void Tracker::forgetNews() {
  Erased.clear();
  Replaced.clear();
  Interims.clear();
  InterimStore.clear();
}

void Tracker::recycle() {
  append_range(Unused, Retired);
  Retired.clear();
}

void SeenInstruction::allUsesReplacedWith(Value *New) {
  auto *Old = cast<Instruction>(getValPtr());
  Owner->redirectUsers(Old, New);
  if (!isa<Instruction>(New))
    return;
  Replacement &R = Owner->Replaced.emplace_back();
  R.Old = Was;
  R.New = New;
  R.OldAddress = Old;
  constexpr unsigned MostFeeders = 8;
  for (Value *Operand : Old->operand_values())
    if (NodeId N = Owner->node(Operand); N && R.Feeders.size() < MostFeeders)
      R.Feeders.push_back(N);
}

SeenInstruction &Tracker::add(Instruction &I) {
  if (Unused.empty())
    Unused.push_back(
        &InstructionStore.emplace_back(*this, InstructionStore.size()));
  SeenInstruction &Seen = *Unused.back();
  Unused.pop_back();
  Seen.follow(I);
  Seen.Was = {};
  Instructions[&I] = &Seen;
  return Seen;
}

SeenBlock &Tracker::block(BasicBlock &B, unsigned Round) {
  SeenBlock *&Seen = Blocks[&B];
  if (!Seen)
    Seen = &BlockStore.emplace_back(B, *this, Round);
  return *Seen;
}

} // namespace gestell
