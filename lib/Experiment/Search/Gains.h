// Picks, of all that was tried on a kernel, one variant for each cause.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_GAINS_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_GAINS_H

#include "Trials.h"

namespace gestell::search {

struct Gain {
  const Trial *Faster = nullptr;
  /// The gain that it adds to; null if it is over the kernel as it is.
  const Trial *Over = nullptr;
  /// The changes that it is due to, the one that does most first.
  Variant Cause;
  Grid Size = Grid::Given;
  double Before = 0;
  double After = 0;
  bool Unsure = false;
  /// What could undo all of it, if anything.
  Message Doubt;
  Severity Level = Severity::Note;

  double speedup() const { return Before / After; }
};

/// At most three: one cause alone, another on top of it, and what only nvcc
/// gains.
std::vector<Gain> chooseGains(const Trials &Of);

/// The fastest first.
std::vector<const Trial *> fasterTrials(const Trials &Of, Grid Size);
/// The choice among the variants that override one pass or stage; or null.
const Trial *bestSingleCause(const Trials &Of, Grid Size);

/// Whether two passes or stages are one culprit. The two unrollers are.
bool isSameCulprit(Stage Where, StringRef Pass, const Override &C);
/// Whether \p C overrides a decision that \p Changes already do.
bool overlaps(const Variant &Changes, const Override &C);

} // namespace gestell::search

#endif
