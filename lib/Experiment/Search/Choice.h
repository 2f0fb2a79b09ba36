// Which gains count, and which of several changes to name for one.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_CHOICE_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_CHOICE_H

#include "gestell/Report/Finding.h"

namespace gestell::search {

/// The severity that an estimated speedup earns; nothing if it is too small to
/// mention. One that is \p InDoubt is at most a note.
std::optional<Severity> severityOf(double Speedup, bool InDoubt = false);

/// Whether \p Speedup is nearly all of \p Best.
bool isAsGood(double Speedup, double Best);
/// Whether \p Speedup wins back half the time that \p Best does.
bool isHalfOf(double Speedup, double Best);

struct Contender {
  double Speedup = 0;
  unsigned Breadth = 0;
};

/// The narrowest of those that are as good as the fastest; of equals, the
/// fastest, and then the first. NoIndex if none is faster than the kernel.
unsigned chooseNarrowest(ArrayRef<Contender> All);

} // namespace gestell::search

#endif
