// The alignment of an address, as far as its arithmetic proves it.

#ifndef GESTELL_LIB_CHECKS_ALIGNMENT_H
#define GESTELL_LIB_CHECKS_ALIGNMENT_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

/// The widest access that one lane can make before sm_100.
constexpr unsigned WidestAccess = 16;

/// Of the address of instruction \p Index without its literal offset, up to
/// WidestAccess. It holds for any sizes and any data, given that pointers to
/// global memory are aligned.
unsigned provenAlignment(const KernelFacts &Facts, unsigned Index);

} // namespace gestell

#endif
