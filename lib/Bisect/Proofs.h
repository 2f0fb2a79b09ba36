// The ways to prove the cause of a difference, by what differs.

#ifndef GESTELL_LIB_BISECT_PROOFS_H
#define GESTELL_LIB_BISECT_PROOFS_H

#include "Recompiler.h"
#include "gestell/Wording/Differences.h"

namespace gestell::bisect {

/// For two watched compiles: leaves out, on both sides, the passes at which
/// they part, until they no longer differ.
void proveBySkipping(ArrayRef<KernelDiff *> Kernels, const Recompiler &Old,
                     const Recompiler &New);

/// For two clangs of which one is not watched: cuts both compiles short at the
/// same pass, and finds where the regression first shows.
void proveByBisection(KernelDiff &K, const Recompiler &Old,
                      const Recompiler &New);

/// Records a replay of both sides. \p Result is null if it failed.
Experiment &recordReplay(KernelDiff &K, const Message &Change,
                         const KernelDiff *Result);

} // namespace gestell::bisect

#endif
