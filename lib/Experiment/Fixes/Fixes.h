// Verified fixes: edits of the source that were compiled and seen to work.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_FIXES_H
#define GESTELL_LIB_EXPERIMENT_FIXES_FIXES_H

#include "EditCompiler.h"
#include "Remedies.h"
#include <future>

namespace gestell::fixes {

class FixSearch {
public:
  FixSearch(const Replayer &Runs, EditCompiler &Compiler)
      : Runs(Runs), Compiler(Compiler) {}

  /// Chooses the remedies for \p Findings. Their origins need not be settled.
  void choose(ArrayRef<FindingReplays *> Findings);

  /// Compiles the edits that finish will most likely begin with. They take
  /// longest of all replays, so it pays to run them beside others.
  std::future<void> startEarly(ArrayRef<FindingReplays *> Findings);

  /// Compiles up to two remedies for each finding, as far as its kernel's
  /// budget goes, and records the best that cures it.
  void finish(ArrayRef<FindingReplays *> Findings);

private:
  const Replayer &Runs;
  EditCompiler &Compiler;
  /// For each finding, the most promising first.
  std::map<const FindingReplays *, std::vector<Remedy>> Choices;
};

/// Makes \p R the verified fix of \p Found. \p Tried is its experiment, which
/// gave \p Result.
void adopt(const Remedy &R, const Replay &Result, TracedKernel &Of,
           Finding &Found, Experiment &Tried);

/// Compiles the verified fixes of each kernel that has several, all at once.
void checkTogether(ArrayRef<KernelReplays *> Kernels, EditCompiler &Compiler);

} // namespace gestell::fixes

#endif
