// What uncoalesced and bank-conflict share: the accesses that cost more than
// they need to, and how much of the kernel's traffic that waste is.

#ifndef GESTELL_LIB_CHECKS_TRAFFIC_H
#define GESTELL_LIB_CHECKS_TRAFFIC_H

#include "Checks.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

/// A kernel's sectors, or its wavefronts.
class Traffic {
public:
  Traffic(const KernelFacts &Facts, Space Where);

  /// Of an instruction's side in this space, or null.
  const AccessPattern *patternOf(unsigned Index) const;
  /// The accesses that cost at least twice their ideal, folded by place. The
  /// one that wastes most leads.
  std::vector<Occurrences> wasteful() const;
  /// Both count for an average warp, and weigh by how often code runs.
  double total() const { return Total; }
  double waste(ArrayRef<Group> Groups) const;

private:
  const KernelFacts &Facts;
  Space Where;
  double Total = 0;
};

/// "load", "store", "atomic" or "copy".
Message accessNoun(const Instruction &I);

/// ", if parameter 3 is 1024", or nothing.
Message proviso(const AccessPattern &P);

} // namespace gestell

#endif
