// One row for each kind of finding: its check, and what it costs.

#ifndef GESTELL_LIB_CHECKS_REGISTRY_H
#define GESTELL_LIB_CHECKS_REGISTRY_H

#include "gestell/Checks/Check.h"

namespace gestell {

/// What a fault uses up. It costs most when the kernel is short of that.
enum class Resource : uint8_t {
  Issue,     ///< Instruction slots and arithmetic pipes.
  LoadStore, ///< The load and store unit, and the caches.
  Bandwidth, ///< Traffic to and from device memory.
  Overlap,   ///< The work that hides a wait.
};

struct CheckInfo {
  Kind What;
  void (*Run)(const KernelFacts &, std::vector<Observation> &);
  Resource Uses;
  /// Slow time over fast time, for a kernel that the fault dominates.
  double Slowdown;
};

const CheckInfo &infoOf(Kind What);

} // namespace gestell

#endif
