// Finds the statement of the source that a loop in the SASS came from.

#ifndef GESTELL_LIB_ANALYSIS_LOOPSTATEMENT_H
#define GESTELL_LIB_ANALYSIS_LOOPSTATEMENT_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

/// \p Counting is the comparison of the loop's counter, or null.
std::optional<Frame> findLoopStatement(const KernelFacts &Facts,
                                       unsigned LoopIndex,
                                       const Instruction *Counting);

} // namespace gestell

#endif
