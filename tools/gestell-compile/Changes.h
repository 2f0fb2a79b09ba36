// The changes that an experiment makes to a module before it is optimised.

#ifndef GESTELL_COMPILE_CHANGES_H
#define GESTELL_COMPILE_CHANGES_H

#include "gestell/LLVM.h"
#include "llvm/IR/Module.h"

namespace gestell {

/// Deletes every other kernel. Nothing else is internalised, since that would
/// change what is inlined.
Error keepOnlyKernel(llvm::Module &M, StringRef Name);

/// Has the loops that start at a place unrolled: in full for "6:3", and by 8
/// for "6:3x8".
Error forceUnroll(llvm::Module &M, StringRef Request);

Error forceInline(llvm::Module &M, StringRef Callee);

} // namespace gestell

#endif
