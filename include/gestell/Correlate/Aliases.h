// What a kernel's launches show of pointers that overlap.

#ifndef GESTELL_CORRELATE_ALIASES_H
#define GESTELL_CORRELATE_ALIASES_H

#include "gestell/Analysis/Launch.h"
#include "gestell/Source/Syntax.h"

namespace gestell {

/// The pairs of parameters, the earlier first, that \p Shape or a launch of
/// \p Declared gives one buffer, and that are not both only for reading.
/// \p Declared may be null.
std::vector<std::pair<unsigned, unsigned>>
argumentsInOneBuffer(const syntax::Kernel *Declared, const Launch &Shape);

} // namespace gestell

#endif
