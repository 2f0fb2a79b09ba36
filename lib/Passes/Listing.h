// The text of a function's instructions, as the IR prints them.

#ifndef GESTELL_LIB_PASSES_LISTING_H
#define GESTELL_LIB_PASSES_LISTING_H

#include "gestell/LLVM.h"
#include "llvm/IR/ModuleSlotTracker.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace gestell {

/// Visits each label, with no instruction, and each instruction of \p F. The
/// text is one line, without metadata.
void listFunction(
    const llvm::Function &F, llvm::ModuleSlotTracker &Slots,
    function_ref<void(const llvm::Instruction *, StringRef)> Visit);

} // namespace gestell

#endif
