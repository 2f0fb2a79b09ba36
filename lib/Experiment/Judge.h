// Says what a replay did to a finding, and at what price.

#ifndef GESTELL_LIB_EXPERIMENT_JUDGE_H
#define GESTELL_LIB_EXPERIMENT_JUDGE_H

#include "Replay.h"

namespace gestell {

struct Judgement {
  enum class Result : uint8_t {
    NotCounted, ///< It failed, or the kernel no longer does its work.
    SameCode,
    Remains,
    /// The finding only took another form, or its check can no longer see it.
    NoCure,
    /// The finding needed a trial, and the kernel is no faster.
    NoGain,
    RunsLess,
    WaitsLess,
    /// An access wastes much less than it did.
    WastesLess,
    Goes,
  };
  Result What = Result::NotCounted;
  Outcome Ended = Outcome::Ran;
  /// Why it does not count.
  Message Problem;
  bool Transient = false;
  Figures Before, After;
  std::vector<Kind> NewWarnings;
  /// The kernel as a whole is faster, by estimate.
  bool Improves = false;
  /// How often the finding's instructions still run, against the original.
  double RunsLeft = 1;
  /// The trace of the same finding in the replay, if it is still there.
  const TraceResult *Remaining = nullptr;

  /// The estimates before and after, for a finding that needed a trial.
  std::optional<std::pair<double, double>> Microseconds;

  bool cures() const { return What >= Result::RunsLess; }
};

/// What \p Result did to the finding at \p Index of \p Original. \p Sought is
/// the least that counts as a cure.
Judgement judge(const TracedKernel &Original, unsigned Index,
                const Replay &Result, Effect Sought = Effect::Removes);

/// What \p After no longer does at all, or nothing.
Message lostWork(const Kernel &Before, const Kernel &After);

/// Whether \p Seen, a finding in a replay, counts against it. In a faster
/// kernel, a note may come to matter, and there may be a next thing to try.
bool isHarm(const TracedKernel &Original, const Observation &Seen,
            const Judgement &Replay);

/// \p Verdict on a finding of kind \p What, as a report has it.
Experiment describeExperiment(const Message &Change, Kind What,
                              const Judgement &Verdict);

} // namespace gestell

#endif
