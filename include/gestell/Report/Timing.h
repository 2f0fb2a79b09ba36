// The times that gestell-run measured, as a report holds them.

#ifndef GESTELL_REPORT_TIMING_H
#define GESTELL_REPORT_TIMING_H

#include "gestell/LLVM.h"

namespace gestell {

/// How the results of another compile compare with the kernel's own.
enum class Results : uint8_t {
  Unknown,
  Same, ///< Bit for bit.
  Rounded,
  Different,
  /// They differ, but so do two runs of the kernel itself.
  Varying,
  Faulted,
  Hung,
};
ArrayRef<StringRef> spellings(Results);

/// Whether a time grew by more than the same code varies: 2%, and a quarter of
/// a microsecond for a kernel that is very short.
inline bool isMeasurablySlower(double Before, double After) {
  return After > Before * 1.02 && After > Before + 0.25;
}

/// Whether a time fell by the 5% that a warning promises.
inline bool isWorthwhileGain(double Before, double After) {
  return Before >= After * 1.05 && isMeasurablySlower(After, Before);
}

/// One compile of a kernel, run on the program's launch.
struct CodeTiming {
  std::optional<double> Microseconds;
  Results Gave = Results::Unknown;
  /// The largest relative error, if the results differ as floating point.
  std::optional<double> MaxError;
  /// Why it has no time.
  std::string Failure;

  /// It ran, and nothing speaks against its results.
  bool agrees() const { return Microseconds && !isWrong(); }
  /// It ran, and cannot stand in for the kernel.
  bool isWrong() const {
    return Gave == Results::Different || Gave == Results::Faulted ||
           Gave == Results::Hung;
  }

  template <typename Fields> void fields(Fields &F) {
    F("us", Microseconds);
    F("results", Gave);
    F("max_error", MaxError);
    F.orNull("failure", Failure);
  }
};

/// A finding's cure, timed.
struct FindingTiming {
  double Before = 0;
  CodeTiming After;
  /// The cure is the finding's fix, and not just another compile.
  bool OfFix = false;
  /// The finding had the other severity until it was timed.
  bool Regraded = false;
  /// The times themselves gave the finding.
  bool Added = false;
  /// The finding's message by the estimate, if the times replaced it.
  std::string EstimatedMessage;
  /// All that, as a phrase for a reader.
  std::string Summary;

  template <typename Fields> void fields(Fields &F) {
    F("before_us", Before);
    After.fields(F);
    F("of_fix", OfFix);
    F("regraded", Regraded);
    F("added", Added);
    F.orNull("estimated_message", EstimatedMessage);
    F("summary", Summary);
  }
};

struct KernelTiming {
  std::string Device;
  /// Of one launch. Absent if the variants that were timed are of other code.
  std::optional<double> Microseconds;
  /// That time is of this very code, and not of whatever the program has.
  bool OfThisCode = false;
  /// In the program, over launches of every shape.
  std::optional<int64_t> Launches;
  /// Its part of the time of all the program's kernels, from 0 to 1.
  std::optional<double> Share;
  /// Whether two runs of it gave the same results.
  std::optional<bool> Repeats;
  /// The code that the program really has, against this code.
  std::optional<CodeTiming> Program;
  /// Why no variant was timed, if some were meant to be.
  std::string Skipped;
  /// All that, a sentence each.
  std::vector<std::string> Summary;

  template <typename Fields> void fields(Fields &F) {
    F.orNull("device", Device);
    F("us", Microseconds);
    F("of_this_code", OfThisCode);
    F("launches", Launches);
    F("share", Share);
    F("repeats", Repeats);
    F("program", Program);
    F.orNull("skipped", Skipped);
    F("summary", Summary);
  }
};

} // namespace gestell

#endif
