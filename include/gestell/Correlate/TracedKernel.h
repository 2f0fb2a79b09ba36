// One compiled kernel, taken from its SASS to findings with suspects.

#ifndef GESTELL_CORRELATE_TRACEDKERNEL_H
#define GESTELL_CORRELATE_TRACEDKERNEL_H

#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Checks/Check.h"
#include "gestell/Correlate/Suspects.h"
#include "gestell/Report/Kernel.h"
#include <memory>

namespace gestell {

class Outline;

/// What is known of how a kernel was made. It must outlive the kernels traced
/// with it, and threads may share it.
struct KernelHistory {
  const PtxModule *Ptx = nullptr;
  const Ledger *Log = nullptr;
  const SourceFiles *Sources = nullptr;
  /// Fill in TracedKernel::DebugLog.
  bool Debug = false;
  const Outline *Code = nullptr;
};

/// What is known of a finding so far. Experiments add to it.
struct Conclusion {
  Attribution Cause;
  /// Advice that the source already follows, or that was tried in vain.
  std::vector<const Wording *> Refuted;
  /// The compile that a search found to be faster for being rid of it.
  Variant Faster;
  /// Some edit was compiled in vain.
  bool EditFailed = false;
  /// What to say in place of all advice, if a launch rules out the usual cure.
  Message RuledOut;
};

struct TracedKernel {
  Kernel *Code = nullptr;
  KernelHistory History;
  std::unique_ptr<KernelFacts> Facts;
  // These three have one entry for each finding.
  std::vector<Observation> Observations;
  std::vector<TraceResult> Traces;
  std::vector<Conclusion> Conclusions;
  /// Why the tracers and the search decided as they did.
  std::string DebugLog;
  /// The other codes that experiments gave it.
  std::vector<VariantReport> Variants;
  std::optional<SearchReport> Search;
  std::optional<FixesTogether> Together;
  std::vector<Question> Questions;

  /// Adds a query for each of \p Asked whose instructions the code has.
  void answer(ArrayRef<Question> Asked, bool InReplay);
  /// For a finding that no check made: traces it, and adds it as the last.
  TraceResult trace(const Observation &Seen);
  void add(Observation Seen, TraceResult Traced);
  /// Puts the findings back in order, the costliest warning first.
  void rank();
  /// Whether a finding gets replays by default: a warning, a query, or a note
  /// that one could show to be worth a warning.
  bool deservesReplays(size_t Index) const {
    const Observation &Seen = Observations[Index];
    return Seen.Found.isWarning() || Seen.Found.What == Kind::Query ||
           (Seen.NeedsTrial && !Traces[Index].Suspects.front().Test.empty());
  }
  Language language() const;
  /// Puts each conclusion into words, as its finding's origin and advice, and
  /// marks the findings that share a cause. A verified fix stays as it is.
  void publish();
};

/// Gives \p K's instructions their source frames from the ledger, if there is
/// one.
void placeInstructions(Kernel &K, const KernelHistory &History);

/// Places \p K's instructions, runs the checks, and traces the origin of each
/// finding.
TracedKernel traceKernel(Kernel &K, const KernelHistory &History,
                         const Launch &Shape);

/// \p Cause as a report has it.
Origin describeCause(const Attribution &Cause, Language Written);

/// What to advise, given \p Known and the \p General advice of a check.
Message chooseAdvice(const Conclusion &Known, ArrayRef<Message> General);

/// Adds the IR, the PTX and the histories to a report that already has one
/// entry for each instruction.
void describeHistory(const TracedKernel &Traced, KernelReport &Into);

} // namespace gestell

#endif
