// What the text and the Markdown of a diff both say.

#ifndef GESTELL_LIB_VIEWS_DIFFPHRASES_H
#define GESTELL_LIB_VIEWS_DIFFPHRASES_H

#include "Phrases.h"
#include "gestell/Compare/Totals.h"

namespace gestell {

/// The kernels that are not simply identical: the worse, the better, the rest.
std::vector<const KernelDiff *> changedKernels(const ReportDiff &D);
KernelLabels labelKernels(const ReportDiff &D);

/// "64", or "64 → 72".
std::string transitionText(StringRef Old, StringRef New);
/// What \p Read gives for the one or two sides of \p K, in that form.
std::string
transitionText(const KernelDiff &K,
               function_ref<std::string(const KernelReport &)> Read);

/// "1 regression, 2 improvements"; empty if there are none.
std::string changeCountsText(size_t Regressions, size_t Improvements);
/// The same for a whole diff, which says "no regressions" too.
std::string outcomeText(const ReportDiff &D);
/// "3 kernels: 1 different, 2 identical".
std::string verdictCountsText(const ReportDiff &D);

/// "cured" or "eased" for a finding, whose message is the old side's.
StringRef improvementTag(const Change &C);
/// Why what got worse in \p K is no regression.
StringRef priceTag(const KernelDiff &K);

constexpr llvm::StringLiteral NoGainTag = "no gain in time";

/// "gemm", or "naive → tiled" for two kernels of different names.
std::string pairLabel(const KernelDiff &K, const KernelLabels &Labels);
/// "781 → 149 µs"; empty if the times cannot be compared.
std::string timesText(const KernelDiff &K);
/// "line 7: 20 → 95 µs; line 9: 3 → 12 µs".
std::string linesText(const KernelDiff &K);
/// "+12%", or "×5.2" from twice as long.
std::string ratioText(double Ratio);

/// The corpus at a glance. Each table has a heading, and may have no other row.
struct TotalsText {
  /// Empty if fewer than two kernels have times.
  std::string Sentence;
  std::vector<std::vector<std::string>> Kernels, Causes;
};
TotalsText totalsText(const ReportDiff &D, const KernelLabels &Labels);

/// How the tools and flags of the two sides differ: "ptxas 12.6.85 → 13.0.88".
std::vector<std::string> setupChanges(const ReportDiff &D);
/// A sentence for each hot loop that changed.
std::vector<std::string> loopChanges(const KernelDiff &K);
/// "LDL 0 → 6, FFMA 64 → 32".
std::string opcodeChangesText(const KernelDiff &K);

} // namespace gestell

#endif
