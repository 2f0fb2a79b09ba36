// The changes that a variant makes to PTX. Each keeps the numbers of the lines,
// which the ledger and the cubin's map count.

#ifndef GESTELL_LIB_CORRELATE_PTXREWRITES_H
#define GESTELL_LIB_CORRELATE_PTXREWRITES_H

#include "gestell/LLVM.h"

namespace gestell {

std::string withoutNoUnroll(StringRef Ptx);

/// Makes each sequentially consistent, system-wide atomic a relaxed one of the
/// device. Inline PTX stays as its author wrote it.
std::string withRelaxedAtomics(StringRef Ptx);

} // namespace gestell

#endif
