// Shares out the registers that are live at the PTX's peak among the passes
// that keep them live, and the source.
//
// Spill code has no IR, and no one value causes it. So each live value is asked
// why it is live at the peak. Its history may show that a pass started its
// range earlier (by hoisting it, or by keeping it for a later use), ended it
// later (by sinking all its uses), or made the value in the first place. Such
// an event charges the value's registers to that pass. A value that no event
// stretched is the source's.
//
// An event is not always proof. A load that was hoisted out of one loop may be
// dead long before the peak in another; a value that replaced its twin may have
// been live anyway. A charge therefore has a weight: the chance that the value
// would be dead at the peak without the event. The weights only rank the
// suspects and decide between `traced` and `inferred`. A replay has the last
// word.

#ifndef GESTELL_LIB_CORRELATE_LIVERANGES_H
#define GESTELL_LIB_CORRELATE_LIVERANGES_H

#include "Pressure.h"

namespace gestell {

/// How a pass keeps a value live.
enum class Stretch : uint8_t {
  Hoisted,
  ComputedEarly,
  LoadedEarly,
  UsesDelayed,
  Reused,
  Carried,
  Made,
  UsesGathered,
  /// It does not lengthen a range, but multiplies those that another does.
  Unrolled,
};

/// Some of the live values.
struct LiveSet {
  /// The last event that stretched one of them.
  const Event *Latest = nullptr;
  /// Each value's size, times the weight of its charge.
  double Registers = 0;
  unsigned Values = 0;
  std::vector<SourceLine> Lines;
};

/// All that one pass keeps live, told by the largest part.
struct PassShare {
  Stretch How = Stretch::Hoisted;
  LiveSet Largest;
  double Registers = 0;
};

struct LiveRangeShares {
  /// The likeliest culprit first.
  std::vector<PassShare> Passes;
  /// The values that no pass is likely to have stretched.
  LiveSet OfSource;
  /// The registers of those that no pass could have stretched.
  unsigned Untouched = 0;
};

LiveRangeShares shareLiveRanges(const TraceContext &T, const Demand &Asked);

} // namespace gestell

#endif
