// The one place where SASS text is parsed. nvdisasm is slow to start, so the
// code of many kernels of one architecture, from any number of cubins, goes
// through one call:
//
//   write joinCode(Kernels) to FILE
//   parseSass(the output of `nvdisasm -b Target.rawName() FILE`, Kernels)

#ifndef GESTELL_BINARY_SASS_H
#define GESTELL_BINARY_SASS_H

#include "gestell/Binary/Kernel.h"

namespace gestell {

/// The code of \p Kernels, end to end.
std::string joinCode(ArrayRef<Kernel *> Kernels);

/// Fills the instructions of the same \p Kernels from the raw disassembly of
/// their joined code. Branch targets become relative to each kernel. An
/// instruction that is not understood is marked unknown, and is no error.
Error parseSass(StringRef Listing, ArrayRef<Kernel *> Kernels);

/// Prints a kernel's instructions, one a line, with their offsets.
void printSass(const Kernel &K, raw_ostream &OS);

} // namespace gestell

#endif
