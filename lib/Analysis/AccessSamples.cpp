// Sums up the executions of each access.

#include "gestell/Analysis/AccessSamples.h"
#include "gestell/Analysis/Execution.h"

using namespace gestell;

AccessSamples::AccessSamples(const KernelFacts &Facts) {
  auto Add = [&](const Instruction &I, const MemoryUse &Use) {
    Sum &Own = Of[I.index()];
    ++Own.Runs;
    Own.Contenders += Use.Contenders;
    Own.FollowsData |= Use.AddressIsData;
    if (!llvm::is_contained(Own.Buffers, Use.Buffer))
      Own.Buffers.push_back(Use.Buffer);
    if ((I.isStore() || I.isAtomic()) && Use.Where == Space::Global &&
        !llvm::is_contained(Written, Use.Buffer))
      Written.push_back(Use.Buffer);
  };
  std::vector<bool> UsesMemory;
  for (const Instruction &I : Facts.instructions())
    UsesMemory.push_back(usesMemory(I));
  for (const WarpRun &Warp : Facts.execution().Warps) {
    const MemoryUse *Next = Warp.Accesses.data();
    for (const Stretch &Run : Warp.Path)
      for (unsigned Inst = Run.Begin; Inst != Run.End; ++Inst)
        if (UsesMemory[Inst])
          if (const MemoryUse &Use = *Next++; Use.Lanes)
            Add(Facts.instruction(Inst), Use);
  }
}

double AccessSamples::contenders(unsigned Inst) const {
  auto Found = Of.find(Inst);
  return Found == Of.end()
             ? 0
             : Found->second.Contenders / double(Found->second.Runs);
}

bool AccessSamples::readsUnwritten(unsigned Inst) const {
  auto Found = Of.find(Inst);
  return Found != Of.end() &&
         !llvm::is_contained(Written, MemoryUse::NoBuffer) &&
         llvm::none_of(Found->second.Buffers, [&](uint16_t Buffer) {
           return Buffer == MemoryUse::NoBuffer ||
                  llvm::is_contained(Written, Buffer);
         });
}
