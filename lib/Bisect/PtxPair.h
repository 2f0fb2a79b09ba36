// Makes two PTX files smaller together, and takes the user's names out of them.

#ifndef GESTELL_LIB_BISECT_PTXPAIR_H
#define GESTELL_LIB_BISECT_PTXPAIR_H

#include "gestell/LLVM.h"

namespace gestell::bisect {

/// What isolatePtx calls the kernel.
constexpr StringRef AnonymousKernel = "kernel";

/// \p Kernel and what it uses, with neutral names, and with no comments and no
/// line tables.
Expected<std::string> isolatePtx(StringRef Module, StringRef Kernel);

struct PtxPair {
  std::string Old, New;
};

/// Takes statements that both kernels have out of both, for as long as
/// \p Holds. Every register that is read stays defined.
PtxPair shrinkPair(PtxPair Isolated, function_ref<bool(const PtxPair &)> Holds);

unsigned countStatements(StringRef Isolated);

} // namespace gestell::bisect

#endif
