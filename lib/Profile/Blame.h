// Adds counts up, and charges each stall sample to the instruction behind it.

#ifndef GESTELL_LIB_PROFILE_BLAME_H
#define GESTELL_LIB_PROFILE_BLAME_H

#include "gestell/Profile/Profile.h"

namespace gestell::profile {

void accumulate(MeasuredInstruction &Sum, const MeasuredInstruction &More);

/// The samples of \p Counts with any of these reasons.
uint64_t stalledOn(const MeasuredInstruction &Counts,
                   ArrayRef<const char *> Reasons);

/// \p Part over \p Whole, or 0 if there is no whole.
inline double share(uint64_t Part, uint64_t Whole) {
  return Whole ? static_cast<double>(Part) / static_cast<double>(Whole) : 0;
}

/// The sampler records where a warp waits, which is seldom what it waits for.
/// This moves each sample to its cause.
class Blame {
public:
  /// \p Rows has the counts of each instruction of \p K.
  Blame(const KernelReport &K, ArrayRef<ProfiledInstruction> Rows);

  /// The indices of the instructions at \p Offsets, in order and once each.
  std::vector<unsigned> indicesOf(ArrayRef<uint32_t> Offsets) const;

  /// The share of the kernel's samples that these instructions cause, with the
  /// routines that they call. Without samples, their share of executions.
  double shareOf(ArrayRef<unsigned> Indices) const;

private:
  unsigned indexOf(uint32_t Offset) const;
  bool charge(ArrayRef<unsigned> Causes, uint64_t Samples);
  void findRoutines();

  struct Routine {
    unsigned End = 0;
    uint64_t Calls = 0;
  };

  const KernelReport &K;
  ArrayRef<ProfiledInstruction> Rows;
  std::vector<double> Charged;
  double Total = 0;
  /// By the index of their first instruction.
  std::map<unsigned, Routine> Routines;
};

} // namespace gestell::profile

#endif
