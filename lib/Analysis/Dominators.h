// Immediate dominators of a graph that is given as lists of successors.

#ifndef GESTELL_LIB_ANALYSIS_DOMINATORS_H
#define GESTELL_LIB_ANALYSIS_DOMINATORS_H

#include "gestell/LLVM.h"

namespace gestell {

/// NoIndex for a root, for a node that no root reaches, and for one that no
/// single root dominates.
std::vector<unsigned>
immediateDominators(ArrayRef<SmallVector<unsigned, 2>> Successors,
                    ArrayRef<unsigned> Roots);

} // namespace gestell

#endif
