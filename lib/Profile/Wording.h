// Says what was measured.

#ifndef GESTELL_LIB_PROFILE_WORDING_H
#define GESTELL_LIB_PROFILE_WORDING_H

#include "gestell/Report/Kernel.h"

namespace gestell::profile {

/// "38%", "0.4%".
std::string percent(double Share);

/// What the counts of a finding that ran say, beside what was predicted.
std::string describeFinding(const KernelReport &K, const MeasuredFinding &M,
                            std::optional<double> PredictedAccess);

/// The sentences on a kernel whose measurements are all filled in.
std::vector<std::string> describeKernel(const KernelReport &K,
                                        const MeasuredKernel &M);

/// The shell commands that collect \p Sections for the given kernels.
std::string collectingCommand(ArrayRef<const KernelReport *> Kernels,
                              ArrayRef<StringRef> Sections,
                              ArrayRef<StringRef> Pages);

} // namespace gestell::profile

#endif
