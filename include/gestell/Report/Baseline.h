// A baseline: only what a diff needs of a report, small enough to commit.

#ifndef GESTELL_REPORT_BASELINE_H
#define GESTELL_REPORT_BASELINE_H

#include "gestell/Report/Report.h"

namespace gestell {

constexpr unsigned BaselineVersion = 1;

void writeBaseline(const Report &R, raw_ostream &OS);

/// readReport calls this when it is given a baseline.
Expected<Report> readBaseline(StringRef Json,
                              function_ref<Error(KernelReport &)> Each);

/// Equal for two kernels whose PTX differs only in comments and line tables.
/// Empty if \p K has none.
std::string digestOfPtx(const KernelReport &K);

} // namespace gestell

#endif
