// Follows an address back to see whether the block's index or data feed it.

#include "Footprint.h"
#include "llvm/ADT/SetVector.h"
#include <set>

using namespace gestell;

static bool masksToSmallIndex(const Instruction &I) {
  constexpr int64_t And = 0xc0, LargestMask = 0xffff;
  ArrayRef<Operand> Ops = I.sources();
  return I.isAny({"LOP3", "ULOP3"}) && Ops.size() > 3 && Ops[3].Value == And &&
         Ops[1].Kind == OperandKind::Integer && Ops[1].Value >= 0 &&
         Ops[1].Value <= LargestMask;
}

static bool differsByBlock(const Instruction &I) {
  return I.accessesMemory() || I.isCall() ||
         llvm::any_of(I.Operands, [](const Operand &Op) {
           return Op.Kind == OperandKind::Special && Op.Text != "SRZ" &&
                  !Op.Text.starts_with("SR_TID") && Op.Text != "SR_LANEID";
         });
}

bool gestell::readsSharedTable(const KernelFacts &Facts,
                               const Instruction &Load) {
  // This keeps the time linear in the kernel's length.
  constexpr size_t MostValues = 100;
  const DefUse &Values = Facts.defUse();
  const Operand *Address = Load.address();
  if (!Address)
    return false;
  // It may be given NoIndex, which a DenseSet cannot hold.
  llvm::SetVector<unsigned, std::vector<unsigned>, std::set<unsigned>> Feeding;
  for (Reg R : {Address->Base, Address->Index})
    Feeding.insert(Values.valueRead(Load.index(), R));
  for (size_t Next = 0; Next != Feeding.size(); ++Next) {
    if (Feeding[Next] == NoIndex)
      continue;
    const RegValue &V = Values.value(Feeding[Next]);
    if (Feeding.size() > MostValues || V.Kind == ValueKind::Entry)
      return false;
    Feeding.insert(V.Previous);
    Feeding.insert_range(V.Inputs);
    if (V.Kind != ValueKind::Def ||
        masksToSmallIndex(Facts.instruction(V.Inst)))
      continue;
    if (differsByBlock(Facts.instruction(V.Inst)))
      return false;
    Feeding.insert_range(Values.reads(V.Inst));
  }
  return true;
}
