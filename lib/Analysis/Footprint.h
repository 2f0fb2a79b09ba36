// Whether a global load streams from DRAM, or reads what all blocks share.

#ifndef GESTELL_LIB_ANALYSIS_FOOTPRINT_H
#define GESTELL_LIB_ANALYSIS_FOOTPRINT_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

/// Whether the address of \p Load is the same in every block, but for an index
/// that a mask keeps small. In doubt, it is not.
bool readsSharedTable(const KernelFacts &Facts, const Instruction &Load);

} // namespace gestell

#endif
