// Makes a finding of each gain, or strengthens the one that explains it.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_FINDINGS_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_FINDINGS_H

#include "../Fixes/EditCompiler.h"
#include "Trials.h"

namespace gestell::search {

void reportGains(ArrayRef<Trials *> Kernels, const Replayer &Runs,
                 fixes::EditCompiler &Compiler);

} // namespace gestell::search

#endif
