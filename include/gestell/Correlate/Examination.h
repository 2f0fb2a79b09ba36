// One compiled kernel, taken from its SASS to findings with suspects.

#ifndef GESTELL_CORRELATE_EXAMINATION_H
#define GESTELL_CORRELATE_EXAMINATION_H

#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Checks/Check.h"
#include "gestell/Correlate/Suspicion.h"
#include "gestell/Provenance/Ledger.h"
#include "gestell/Report/Kernel.h"
#include <memory>

namespace gestell {

/// What is known of how a kernel was made. It must outlive its examinations,
/// and threads may share it.
struct Lineage {
  const PtxModule *Ptx = nullptr;
  const Ledger *History = nullptr;
  const SourceFiles *Sources = nullptr;
};

struct Examination {
  Kernel *Code = nullptr;
  Lineage Made;
  std::unique_ptr<KernelFacts> Facts;
  std::vector<Observation> Seen;
  /// One for each observation.
  std::vector<Suspicion> Suspicions;
};

/// Gives \p K's instructions their source frames from the ledger, if there is
/// one, runs the checks, and traces the origin of each finding.
Examination examine(Kernel &K, const Lineage &Made, const Launch &Shape);

/// Adds the IR, the PTX and the histories to a report that already has one
/// entry for each instruction.
void describeLineage(const Examination &E, KernelReport &Into);

} // namespace gestell

#endif
