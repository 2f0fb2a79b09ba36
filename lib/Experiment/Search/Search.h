// Compiles kernels in other ways, and reports what is faster. docs/search.md
// explains the method.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_SEARCH_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_SEARCH_H

#include "../Fixes/EditCompiler.h"
#include "../Replay.h"

namespace gestell::search {

/// Gives each of \p Kernels its variants, and a finding for each real gain.
void searchKernels(ArrayRef<KernelReplays *> Kernels, const Replayer &Runs,
                   fixes::EditCompiler &Compiler,
                   std::vector<std::string> &Remarks);

/// Lists the code of a verified fix among the variants of \p Of, and gives its
/// hash.
std::string listFix(TracedKernel &Of, const Message &Change,
                    const Replay &Result);

} // namespace gestell::search

#endif
