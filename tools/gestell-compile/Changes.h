// The changes that an experiment makes to a module before it is optimised.

#ifndef GESTELL_COMPILE_CHANGES_H
#define GESTELL_COMPILE_CHANGES_H

#include "gestell/LLVM.h"
#include "llvm/IR/Module.h"

namespace gestell {

/// Deletes every other kernel. Nothing else is internalised, since that would
/// change what is inlined.
Error keepOnlyKernel(llvm::Module &M, StringRef Name);

/// Has the loops that start at \p Position, "line:column", unrolled in full.
Error forceUnroll(llvm::Module &M, StringRef Position);

Error forceInline(llvm::Module &M, StringRef Callee);

} // namespace gestell

#endif
