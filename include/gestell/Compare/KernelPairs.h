// Decides which kernel of one report is which kernel of another.

#ifndef GESTELL_COMPARE_KERNELPAIRS_H
#define GESTELL_COMPARE_KERNELPAIRS_H

#include "gestell/Compare/Diff.h"

namespace gestell {

/// For each kernel of \p New, the same kernel in \p Old, or null. None is given
/// twice.
std::vector<const KernelReport *>
pairKernels(const Report &Old, const Report &New, const DiffOptions &Options);

} // namespace gestell

#endif
