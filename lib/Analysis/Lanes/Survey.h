// The runs from which every answer of the lane analysis is read.

#ifndef GESTELL_LIB_ANALYSIS_LANES_SURVEY_H
#define GESTELL_LIB_ANALYSIS_LANES_SURVEY_H

#include "Trace.h"

namespace gestell::lanes {

struct Survey {
  explicit Survey(const Program &Code);

  /// Runs the witnesses again, each in its world as \p Change leaves it.
  std::vector<Trace> rerun(function_ref<void(World &)> Change) const;

  const Program &Code;
  /// With round sizes: warps of the first block, then of one further on.
  std::vector<Trace> Round;
  unsigned FirstBlockWarps = 0;
  /// The few of the first block's that together reach all that any of them
  /// does, as indices into Round. Only they are run in other worlds.
  SmallVector<unsigned, 2> Witnesses;
  std::vector<Trace> Large;
  std::vector<Trace> Odd;
};

/// For each site: nothing where its address depends on data.
std::vector<std::optional<AccessPattern>> findPatterns(const Survey &Runs);
std::vector<std::optional<AccessPosition>> findPositions(const Survey &Runs);

} // namespace gestell::lanes

#endif
