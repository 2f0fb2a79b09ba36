// What a report says of the other compiles that a search tried.

#ifndef GESTELL_REPORT_SEARCH_H
#define GESTELL_REPORT_SEARCH_H

#include "gestell/Report/Finding.h"

namespace gestell {

/// Two estimates that differ by less are too close to call.
constexpr double TellingSpeedup = 1.03;

/// One distinct code of a kernel, other than its own.
struct VariantReport {
  /// The narrowest change that gave it: "without licm".
  std::string Change;
  /// Whose decision that change overrides.
  Stage Where = Stage::Unknown;
  std::string Pass;
  std::string CodeSha256;
  std::optional<double> Estimated; ///< In microseconds.
  std::optional<double> Measured;
  std::optional<bool> SameResult;
  /// Branches on made-up data decide much of the estimate.
  bool Unsure = false;
  std::optional<unsigned> Registers;
  /// The other changes that gave the same code.
  std::vector<std::string> Alike;
  /// Leaving out any one of these passes gives it.
  std::vector<std::string> SkippedPasses;
  /// The kernel's name in this code's cubin, if that is another.
  std::string Symbol;
  /// How it may change the program's meaning.
  std::string Caveat;
  /// How many things Change changes at once.
  unsigned Changes = 1;
  bool ByNvcc = false;
  /// More than Measured and SameResult say.
  std::optional<CodeTiming> Timed;

  template <typename Fields> void fields(Fields &F) {
    F("change", Change);
    F("stage", Where);
    F.orNull("pass", Pass);
    F("code_sha256", CodeSha256);
    F("estimated_us", Estimated);
    F("measured_us", Measured);
    F("same_result", SameResult);
    F("unsure", Unsure);
    F("registers", Registers);
    F("alike", Alike);
    F("skipped_passes", SkippedPasses);
    F.orNull("symbol", Symbol);
    F.orNull("caveat", Caveat);
    F("changes", Changes);
    F("nvcc", ByNvcc);
    F("timing", Timed);
  }
};

struct FailedVariant {
  std::string Change;
  std::string Problem;
  /// It ended in a way that need not repeat: by a signal, or at a time limit.
  bool Transient = false;

  template <typename Fields> void fields(Fields &F) {
    F("change", Change);
    F("problem", Problem);
    F("transient", Transient);
  }
};

struct SearchReport {
  /// The variants that were compiled, and those that the budget left out.
  unsigned Tried = 0;
  unsigned Untried = 0;
  /// The passes without which the kernel's code is the same.
  std::vector<std::string> IdlePasses;
  std::vector<FailedVariant> Failures;

  template <typename Fields> void fields(Fields &F) {
    F("tried", Tried);
    F("untried", Untried);
    F("idle_passes", IdlePasses);
    F("failures", Failures);
  }
};

/// What one pass does to the time of the kernels that were searched. A speedup
/// is a kernel's time without the pass over its time with it.
struct PassReport {
  std::string Pass;
  /// The kernels that were compiled without it.
  unsigned Kernels = 0;
  /// Those whose code it changes, and those that it makes faster and slower.
  unsigned Changed = 0;
  unsigned Faster = 0;
  unsigned Slower = 0;
  /// The geometric mean over the kernels that it changes, and the extremes.
  double Speedup = 1;
  double Best = 1;
  double Worst = 1;
  /// The kernel of the worst, if it makes any slower.
  std::string WorstKernel;

  template <typename Fields> void fields(Fields &F) {
    F("pass", Pass);
    F("kernels", Kernels);
    F("changed", Changed);
    F("faster", Faster);
    F("slower", Slower);
    F("speedup", Speedup);
    F("best", Best);
    F("worst", Worst);
    F.orNull("worst_kernel", WorstKernel);
  }
};

struct KernelReport;

/// One row for each pass that changes some kernel's code, the most harmful
/// first.
std::vector<PassReport> tabulatePasses(ArrayRef<KernelReport> Kernels);

} // namespace gestell

#endif
