// Reads LLVM IR as other compilers emit it, and makes it ready for NVPTX.

#ifndef GESTELL_COMPILE_INPUT_H
#define GESTELL_COMPILE_INPUT_H

#include "gestell/LLVM.h"
#include "llvm/IR/Module.h"

namespace gestell {

/// Supplies a missing triple and, to text without debug information, the lines
/// of the file itself. Those lines are tracked and never printed.
Expected<std::unique_ptr<llvm::Module>> readModule(StringRef Path,
                                                   llvm::LLVMContext &Context);

/// Links in what \p M calls of libdevice, as clang does.
Error linkLibdevice(llvm::Module &M, StringRef Path);

/// Links in what \p M calls of the IR at \p Path.
Error linkLibrary(llvm::Module &M, StringRef Path);

/// The architecture that the module's functions name, if they do.
StringRef declaredArch(const llvm::Module &M);

} // namespace gestell

#endif
