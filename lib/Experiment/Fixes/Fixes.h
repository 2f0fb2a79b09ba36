// Verified fixes: edits of the source that were compiled and seen to work.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_FIXES_H
#define GESTELL_LIB_EXPERIMENT_FIXES_FIXES_H

#include "Remedies.h"

namespace gestell::fixes {

/// The compile of the source with the edits of \p R.
Variant variantOf(const Remedy &R);

class FixSearch {
public:
  /// Chooses the remedies for each finding. Its origin need not be settled.
  FixSearch(ArrayRef<FindingReplays *> Findings, const Replayer &Runs);

  /// The variants that finish will most likely begin with. They take longest of
  /// all replays, so it pays to run them beside others.
  std::vector<Request> firstVariants() const;

  /// Compiles up to two remedies for each finding, one after the other and as
  /// far as its kernel's budget goes, and records the first that cures it.
  void finish();

private:
  void choose(size_t Index);

  ArrayRef<FindingReplays *> Findings;
  const Replayer &Runs;
  Library Files;
  /// For each finding, best first.
  std::vector<std::vector<Remedy>> Choices;
};

} // namespace gestell::fixes

#endif
