// Short walks along a kernel's dataflow, which several checks share.

#ifndef GESTELL_LIB_CHECKS_DATAFLOW_H
#define GESTELL_LIB_CHECKS_DATAFLOW_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

/// Sees an instruction, and says whether the walk goes on through it.
using Visitor = function_ref<bool(unsigned Index)>;

/// The values of the registers in one operand of instruction \p Index.
SmallVector<unsigned, 4> valuesOf(const KernelFacts &Facts, unsigned Index,
                                  const Operand &Op);

/// The values that \p Index reads, without predicates.
SmallVector<unsigned, 4> inputsOf(const KernelFacts &Facts, unsigned Index);

/// The values from which \p Index forms its address.
SmallVector<unsigned, 4> addressOf(const KernelFacts &Facts, unsigned Index);

/// Visits, nearest first, the instructions that \p Values were computed from.
/// Predicates are not followed. Each walk is cut off after a fixed number of
/// values, so that one from every instruction still takes linear time.
void walkBack(const KernelFacts &Facts, ArrayRef<unsigned> Values,
              Visitor Visit);

/// The same, over the instructions that use what \p Index writes, predicates
/// too.
void walkForward(const KernelFacts &Facts, unsigned Index, Visitor Visit);

/// Whether \p I only passes on one of its inputs: a move or a select.
bool passesOn(const Instruction &I);

/// Whether \p Values are the same in every trip of a loop.
bool isInvariant(const KernelFacts &Facts, ArrayRef<unsigned> Values,
                 unsigned LoopIndex);

/// What each trip of a loop adds to \p Value, if that is a literal.
std::optional<int64_t> stepOf(const KernelFacts &Facts, unsigned Value,
                              unsigned LoopIndex);

/// Whether the result of \p Index helps to decide when a loop ends.
bool decidesExit(const KernelFacts &Facts, unsigned Index, unsigned LoopIndex);

/// A load from global memory, or a generic one.
bool isFarLoad(const Instruction &I);

} // namespace gestell

#endif
