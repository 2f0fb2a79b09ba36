// The values that an index can take, as far as the source shows.

#ifndef GESTELL_SOURCE_INTERVALS_H
#define GESTELL_SOURCE_INTERVALS_H

#include "gestell/Source/Syntax.h"

namespace gestell::syntax {

/// A bound that \p N never exceeds; nothing if it has none, or may be negative.
/// \p Block is the launch's, if that is known.
std::optional<uint64_t>
largestValueOf(const Node &N,
               const std::optional<std::array<unsigned, 3>> &Block);

} // namespace gestell::syntax

#endif
