// Sorts a kernel's accesses to local memory by what they are for.

#include "LocalTraffic.h"
#include "Dataflow.h"

namespace gestell {

namespace {

constexpr Reg StackPointer = {RegFile::General, 1};

/// Whether the address is the stack pointer plus constants.
bool hasFixedAddress(const KernelFacts &Facts, const Instruction &Access) {
  const Operand *Address = Access.address();
  if (!Address || (Address->Base == StackPointer && !Address->Index))
    return true;
  bool Fixed = true;
  unsigned Literals = 0;
  SmallVector<unsigned, 4> Values = addressOf(Facts, Access.index());
  walkBack(Facts, Values, [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    if (is_contained(I.Defs, StackPointer))
      return false;
    Literals += I.Uses.empty();
    Fixed &= !I.isPredicated() &&
             (I.isMove() || I.isAny({"IADD3", "IADD", "VIADD"})) &&
             llvm::none_of(inputsOf(Facts, Index), [&](unsigned Value) {
               return Facts.defUse().value(Value).Kind == ValueKind::Merge;
             });
    return Fixed;
  });
  return Fixed && !Literals && llvm::all_of(Values, [&](unsigned Value) {
           return Facts.defUse().value(Value).Kind == ValueKind::Def;
         });
}

/// Whether a generic access of the kernel itself goes to its own frame.
bool reachesFrame(const KernelFacts &Facts, const Instruction &Access) {
  if (Access.space() != Space::Generic || Access.Routine != NoIndex ||
      Facts.kernel().StackBytes == 0U)
    return false;
  bool Reaches = false;
  walkBack(Facts, addressOf(Facts, Access.index()), [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    Reaches |= is_contained(I.Defs, StackPointer);
    return !Reaches && !I.accessesMemory();
  });
  return Reaches;
}

/// Before 12.6, ptxas does not mark spill code. It is what the PTX did not ask
/// for; with no PTX, it is all there is if nothing needs an address.
bool isUnmarkedSpill(const KernelFacts &Facts, unsigned Index,
                     bool NeedsAddresses) {
  if (const PtxStatement *Statement = Facts.ptxOf(Index))
    return Statement->space() != Space::Local &&
           Statement->space() != Space::Generic && !Statement->has("param") &&
           !Statement->is("call");
  return !NeedsAddresses;
}

} // namespace

LocalTraffic localTrafficOf(const KernelFacts &Facts) {
  LocalTraffic Traffic;
  bool Calls = false;
  for (const Instruction &I : Facts.instructions()) {
    if (!runs(Facts, I.index()))
      continue;
    Calls |= I.isCall();
    if (!I.accessesMemory() ||
        (I.space() != Space::Local && !reachesFrame(Facts, I)))
      continue;
    if (I.IsSpill)
      Traffic.Spills.push_back(I.index());
    else if (!I.IsLibrary)
      (hasFixedAddress(Facts, I) ? Traffic.Fixed : Traffic.Indexed)
          .push_back(I.index());
  }
  const Kernel &K = Facts.kernel();
  if (K.MarksSpills || K.IsDebug || K.SpillBytes == 0U)
    return Traffic;
  bool NeedsAddresses = Calls || !Traffic.Indexed.empty();
  llvm::erase_if(Traffic.Fixed, [&](unsigned Index) {
    if (!isUnmarkedSpill(Facts, Index, NeedsAddresses))
      return false;
    Traffic.Spills.push_back(Index);
    return true;
  });
  return Traffic;
}

} // namespace gestell
