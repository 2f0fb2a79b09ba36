// The first run of a pass at which two watched compiles part.

#ifndef GESTELL_LIB_COMPARE_DIVERGENCE_H
#define GESTELL_LIB_COMPARE_DIVERGENCE_H

#include "gestell/Report/Report.h"

namespace gestell {

/// What a report keeps of one side's way through LLVM.
struct WatchedRuns {
  ArrayRef<DigestReport> Digests;
  /// Those that ran, even to no effect.
  ArrayRef<std::string> Passes;

  /// The digest of the input's "code" or "hints".
  std::optional<uint32_t> input(StringRef Part) const;
};

/// Blames a pass for the difference between two compiles of the same input;
/// nothing if they never part.
std::optional<Origin> findDivergence(const WatchedRuns &Old,
                                     const WatchedRuns &New);

} // namespace gestell

#endif
