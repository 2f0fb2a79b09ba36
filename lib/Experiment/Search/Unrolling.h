// How one compile unrolled each loop, by the unrollers' own remarks.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_UNROLLING_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_UNROLLING_H

#include "gestell/Correlate/Variant.h"
#include "gestell/Provenance/Ledger.h"

namespace gestell::search {

using LoopKey = std::tuple<std::string, unsigned, unsigned>;

inline LoopKey keyOf(const SourceLine &Loop) {
  return {Loop.File, Loop.Line, Loop.Column};
}

inline bool isSamePlace(const SourceLine &A, const SourceLine &B) {
  return keyOf(A) == keyOf(B);
}

class Unrolling {
public:
  Unrolling() = default;
  explicit Unrolling(const Ledger *Log);

  /// Counts as more copies than any number.
  static constexpr unsigned InFull = ~0U;
  /// 1 for a loop that stayed rolled.
  unsigned copiesOf(const SourceLine &Loop) const;
  /// The changes that would unroll the loops as \p Other did.
  std::vector<Override> changesTo(const Unrolling &Other) const;

private:
  std::map<LoopKey, unsigned> Copies;
};

/// The change that makes \p Copies of \p Loop, and the reverse.
Override unrollChange(const SourceLine &Loop, unsigned Copies);
unsigned copiesIn(const Override &C);

inline bool unrollsOneLoop(const Override &C) {
  return C.is(change::UnrollBy) || C.is(change::UnrollInFull);
}

} // namespace gestell::search

#endif
