// Which variants to try. Each list has the likeliest first, since a budget cuts
// it short.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_CANDIDATES_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_CANDIDATES_H

#include "Trials.h"

namespace gestell::search {

/// The highest -unroll-threshold that is tried.
Override generousUnrolling();

/// From the kernel's ledger and its estimate.
std::vector<Variant> firstCandidates(const Trials &Of);

/// From what was faster: the loops that a broad change unrolled otherwise, and
/// pairs.
std::vector<Variant> secondCandidates(const Trials &Of);

} // namespace gestell::search

#endif
