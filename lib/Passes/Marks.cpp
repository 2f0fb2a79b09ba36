// Puts `!gestell.id` on instructions, and reads it back.

#include "Marks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {

Marks::Marks(Module &M, const Tracker &Known)
    : Kind(M.getMDKindID("gestell.id")), M(M), Known(Known) {}

bool Marks::isHelper(const Function &F) {
  return F.isDiscardableIfUnused() &&
         F.getCallingConv() != CallingConv::PTX_Kernel;
}

bool Marks::wanted(const Function &F) const {
  return (AllButHelpers && !isHelper(F)) || Wanted.count(&F);
}

void Marks::want(Function &F) {
  if (wanted(F) || F.isDeclaration())
    return;
  Wanted[&F] = true;
  for (Instruction &I : instructions(F))
    if (TrackedInstruction *Tracked = Known.find(&I))
      mark(I, *Tracked);
}

void Marks::wantAll() {
  for (Function &F : M)
    want(F);
  AllButHelpers = true;
}

void Marks::wantAllButHelpers() {
  if (AllButHelpers)
    return;
  for (Function &F : M)
    if (!isHelper(F))
      want(F);
  AllButHelpers = true;
}

MDNode *Marks::holding(unsigned Number) const {
  LLVMContext &C = M.getContext();
  return MDNode::get(C, ConstantAsMetadata::get(
                            ConstantInt::get(Type::getInt32Ty(C), Number)));
}

/// A slot is written as two digits of this base. Slots share those strings,
/// while a constant for each would take five times the memory of its node.
constexpr unsigned SlotBase = 1024;

MDNode *Marks::naming(unsigned Slot) const {
  LLVMContext &C = M.getContext();
  unsigned High = Slot / SlotBase, Low = Slot % SlotBase;
  while (Digits.size() <= std::max(High, Low))
    Digits.push_back(MDString::get(C, utostr(Digits.size())));
  return MDNode::get(C, {Digits[High], Digits[Low]});
}

NodeId Marks::original(const Instruction &I) const {
  const MDNode *Mark = I.getMetadata(Kind);
  if (!Mark || Mark->getNumOperands() != 2)
    return 0;
  uint64_t Slot = 0;
  for (const MDOperand &Operand : Mark->operands()) {
    const auto *Text = dyn_cast_or_null<MDString>(Operand);
    unsigned Digit = 0;
    if (!Text || Text->getString().getAsInteger(10, Digit))
      return 0;
    Slot = Slot * SlotBase + Digit;
  }
  return Known.nodeInSlot(Slot);
}

void Marks::mark(Instruction &I, TrackedInstruction &Tracked) const {
  if (!Tracked.Mark)
    Tracked.Mark = naming(Tracked.Slot);
  I.setMetadata(Kind, Tracked.Mark);
}

unsigned Marks::number(const Instruction &I) const {
  const MDNode *Mark = I.getMetadata(Kind);
  if (!Mark || Mark->getNumOperands() != 1)
    return NoIndex;
  const auto *Held =
      mdconst::dyn_extract_or_null<ConstantInt>(Mark->getOperand(0));
  return Held ? Held->getLimitedValue(NoIndex) : NoIndex;
}

void Marks::store(ArrayRef<NodeId> Stored) const {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.setMetadata(Kind, holding(Stored[Known.node(&I)]));
}

void Marks::restore() const {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (TrackedInstruction *Tracked = Known.find(&I))
        mark(I, *Tracked);
      else
        I.setMetadata(Kind, nullptr);
}

void Marks::remove(Function &F) const {
  for (Instruction &I : instructions(F))
    I.setMetadata(Kind, nullptr);
}

} // namespace gestell
