// The parts of a loop statement in the source.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_LOOPPARTS_H
#define GESTELL_LIB_EXPERIMENT_FIXES_LOOPPARTS_H

#include "Site.h"

namespace gestell::fixes {

struct LoopParts {
  const SourceCode *Code = nullptr;
  unsigned Keyword = NoIndex;
  /// A `while` has only the test.
  Span Start, Test, Step;
  /// Without its braces.
  Span Body;

  SourceLine place() const { return Code->placeOf((*Code)[Keyword]); }
};

/// The innermost `for` or `while` statement that \p Inst came from.
std::optional<LoopParts> loopAround(const Site &At, unsigned Inst);

/// The parts of \p List between its outermost \p Separators.
std::vector<Span> splitAt(const SourceCode &Code, Span List,
                          ArrayRef<StringRef> Separators);

} // namespace gestell::fixes

#endif
