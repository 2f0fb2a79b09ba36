// What changed between two reports, kernel by kernel and loop by loop.

#ifndef GESTELL_COMPARE_DIFF_H
#define GESTELL_COMPARE_DIFF_H

#include "gestell/Report/Report.h"

namespace gestell {

enum class Verdict : uint8_t {
  Identical,
  /// The same operations; order, registers or control bits differ.
  SchedulingOnly,
  Different,
  Added,
  Removed,
};
ArrayRef<StringRef> spellings(Verdict);

/// One thing that got better or worse.
struct Change {
  /// The kind of a finding, or the name of a metric.
  std::string What;
  std::string Message;
  SourceLine Source;
  std::optional<double> Old;
  std::optional<double> New;
  std::optional<Origin> Cause;
  /// The finding that came, went, grew or shrank; null for a metric.
  const Finding *Found = nullptr;
  /// The other side has that finding too, in another degree.
  bool OnBothSides = false;
  /// Cause is that of the finding, and not that of the kernel's difference.
  bool HasOwnCause = true;

  template <typename Fields> void fields(Fields &F) {
    F("kind", What);
    F("message", Message);
    F("source", Source);
    F("old", Old);
    F("new", New);
    F("origin", Cause);
  }
};

/// One source loop on one side.
struct LoopSide {
  unsigned Index = 0; ///< Into its kernel's loops.
  SourceLine Source;
  /// In one trip, without those of the loops inside it.
  unsigned Instructions = 0;
  std::optional<unsigned> Unroll;

  double perIteration() const {
    return static_cast<double>(Instructions) / std::max(1U, Unroll.value_or(1));
  }

  template <typename Fields> void fields(Fields &F) {
    F("loop", Index);
    F("source", Source);
    F("instructions", Instructions);
    F("unroll", Unroll);
  }
};

struct LoopDiff {
  std::optional<LoopSide> Old;
  std::optional<LoopSide> New;

  template <typename Fields> void fields(Fields &F) {
    F("old", Old);
    F("new", New);
  }
};

/// An operation that the two kernels hold a different number of.
struct OpcodeDiff {
  std::string Opcode;
  unsigned Old = 0;
  unsigned New = 0;

  template <typename Fields> void fields(Fields &F) {
    F("opcode", Opcode);
    F("old", Old);
    F("new", New);
  }
};

/// A kernel's time on each side, in microseconds.
struct TimeDiff {
  double Old = 0;
  double New = 0;
  bool Measured = false;
  /// It was measured, or estimated on a launch of which nothing was assumed.
  bool OnKnownLaunch = false;

  double ratio() const { return New / Old; }
  /// Whether the two are further apart than the figures can be trusted.
  bool isSlower() const;
  bool isFaster() const { return TimeDiff{New, Old, Measured}.isSlower(); }

  template <typename Fields> void fields(Fields &F) {
    F("old_us", Old);
    F("new_us", New);
    F("measured", Measured);
    F("known_launch", OnKnownLaunch);
  }
};

/// The estimated time of one source line of the slower side.
struct LineDiff {
  SourceLine Source;
  double Old = 0;
  double New = 0;

  template <typename Fields> void fields(Fields &F) {
    F("source", Source);
    F("old_us", Old);
    F("new_us", New);
  }
};

struct KernelDiff {
  std::string Name;
  std::string Demangled;
  /// One is null for a kernel that was added or removed.
  const KernelReport *Old = nullptr;
  const KernelReport *New = nullptr;
  Verdict Result = Verdict::Identical;
  std::vector<Change> Regressions;
  std::vector<Change> Improvements;
  /// What got worse along with the cure of a finding. It fails no gate.
  std::vector<Change> Price;
  /// Why findings could not be compared, if they could not.
  std::string NotCompared;
  std::vector<LoopDiff> Loops;
  /// Largest difference first.
  std::vector<OpcodeDiff> Opcodes;
  /// The time says that the new side is no slower, so what got worse is in
  /// Price.
  bool NoSlower = false;
  /// What got better without making the kernel faster.
  std::vector<Change> NoGain;
  /// Nothing if the two sides' times cannot be compared.
  std::optional<TimeDiff> Time;
  /// If one side is slower, the lines on which it loses most.
  std::vector<LineDiff> Lines;
  /// Why the two differ; nothing for a kernel that does not.
  std::optional<Origin> Cause;
  /// The replays that tested that cause.
  std::vector<Experiment> Experiments;
  /// All that can be seen of the two sources is the same.
  bool SameSource = false;

  const KernelReport &either() const { return New ? *New : *Old; }
};

/// It points into the two reports, which must outlive it.
struct ReportDiff {
  const Report *Old = nullptr;
  const Report *New = nullptr;
  std::vector<KernelDiff> Kernels;

  bool hasRegression() const {
    return llvm::any_of(
        Kernels, [](const KernelDiff &K) { return !K.Regressions.empty(); });
  }
};

struct DiffOptions {
  /// Pair the one kernel that each side has left, whatever their names.
  bool PairAnyNames = false;
};

ReportDiff diffReports(const Report &Old, const Report &New,
                       const DiffOptions &Options = {});

/// Makes \p Cause that of the difference, and of each change that knows no
/// better one.
void assignCause(KernelDiff &D, Origin Cause);

/// The input that \p K, a kernel of \p R, came from; an empty one if none is
/// listed.
const InputReport &inputOf(const Report &R, const KernelReport &K);

/// One row of two kernels side by side: indices into their instructions. One is
/// NoIndex where the other's instruction has no counterpart.
struct AlignedRow {
  unsigned Old = NoIndex;
  unsigned New = NoIndex;
  /// The instruction has no counterpart here, but has one elsewhere.
  bool Moved = false;
};

/// Lines up the same operations of two kernels, whatever their registers, in
/// the order of both and in linear memory. Padding is left out.
std::vector<AlignedRow> alignInstructions(const KernelReport &Old,
                                          const KernelReport &New);

} // namespace gestell

#endif
