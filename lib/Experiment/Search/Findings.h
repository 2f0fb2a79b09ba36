// Makes a finding of each gain, or strengthens the one that explains it.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_FINDINGS_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_FINDINGS_H

#include "Trials.h"

namespace gestell::search {

void reportGains(ArrayRef<Trials *> Kernels, const Replayer &Runs);

} // namespace gestell::search

#endif
