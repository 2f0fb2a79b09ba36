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
  /// Both sides were timed and the new one is no slower, so all that got worse
  /// is in Price.
  bool NoSlower = false;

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

ReportDiff diffReports(const Report &Old, const Report &New);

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
