// Says whether a piece of IR still shows a finding, with the same culprit.

#ifndef GESTELL_LIB_EXPERIMENT_REDUCE_ORACLE_H
#define GESTELL_LIB_EXPERIMENT_REDUCE_ORACLE_H

#include "../Replay.h"
#include "gestell/Experiment/Shrink.h"
#include "llvm/ADT/StringMap.h"

namespace gestell::reduce {

class Oracle {
public:
  /// Seeks the finding at \p Index of \p Original, in IR compiled as \p Compile
  /// says.
  Oracle(const TracedKernel &Original, unsigned Index, Recipe Compile,
         const Toolchain &Tools, const ScratchFolder &Scratch);

  /// Settles what all later candidates must show, from the unreduced \p IR.
  Error calibrate(StringRef IR);
  /// Leaves out the compiler's flags that the finding in \p IR does not need.
  void dropNeedlessFlags(StringRef IR);
  bool holds(StringRef IR);

  /// Compiles and examines \p IR in full, and gives the index of the finding.
  Expected<unsigned> examineFully(StringRef IR, Replay &Into);

  const Recipe &recipe() const { return Compile; }
  const Launch &launch() const { return Shape; }
  /// The stage and the pass that every candidate blames.
  const Origin &culprit() const { return Culprit; }

private:
  Error compile(StringRef IR, const Variant &Changes, Replay &Into);
  bool mayShow(const Kernel &K) const;
  /// Takes \p R from its PTX to its findings. False if it cannot have this one.
  bool examineIfLikely(Replay &R, const Variant &Changes);
  bool isAlike(const Observation &Seen) const;
  bool isSought(const Observation &Seen, const TraceResult &Lead) const;
  unsigned find(const TracedKernel &E) const;
  bool isCured(StringRef IR, const Replay &Uncured, const Variant &Changes);
  std::optional<Variant> cureFor(const TraceResult &Lead) const;

  const Observation &Sought;
  const std::string KernelName;
  Launch Shape;
  Recipe Compile;
  const ExperimentOptions Serial;
  const Replayer Runs;
  const ScratchFolder &Scratch;

  Origin Culprit;
  bool MustWarn = false;
  /// The ledger names the culprit first, with no experiment.
  bool MustLead = false;
  std::optional<Variant> Cure;
  /// Operations without which there is no need to disassemble.
  SmallVector<unsigned, 2> Operations;

  // Most candidates differ only in what the optimiser removes, so each step is
  // remembered by the hash of its input.
  llvm::StringMap<bool> ByIR;
  /// Nothing for PTX that does not show the finding.
  llvm::StringMap<std::optional<Kernel>> ByPtx;
  llvm::StringMap<std::string> ListingByCode;
};

} // namespace gestell::reduce

#endif
