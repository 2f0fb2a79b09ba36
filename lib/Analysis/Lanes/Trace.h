// Runs one warp through a kernel in one world, and records what it does.

#ifndef GESTELL_LIB_ANALYSIS_LANES_TRACE_H
#define GESTELL_LIB_ANALYSIS_LANES_TRACE_H

#include "Arithmetic.h"
#include "Values.h"
#include "gestell/Analysis/KernelFacts.h"

namespace gestell::lanes {

constexpr Doubt NotReached = ~0U;

/// What the executions of one instruction had in common.
struct Visits {
  Doubt Doubted = NotReached; ///< The least with which its guard let it run.
  LaneMask Fullest = 0;       ///< Among those.
  unsigned Tests = 0;         ///< How often its condition was looked at,
  unsigned Splits = 0;        ///< and how often that parted the lanes.
  bool TestsData = false;
  bool WritesDifferent = false;
  bool WritesData = false;

  void noteRun(Doubt With, LaneMask Lanes);
  void add(const Visits &Other);
};

/// One execution of an access.
struct Touch {
  std::array<uint64_t, WarpLanes> Addresses = {};
  LaneMask Active = 0;
  LaneMask Known = 0;
  Doubt Doubted = TakenPath;
  Terms From = 0;

  bool isKnown() const { return (Active & ~Known) == 0; }
};

/// The global or the shared side of an instruction.
struct AccessSite {
  unsigned Inst = 0;
  bool Shared = false;
  const Operand *Address = nullptr;
};

/// The blocks of each loop, then of each subroutine, then of the body, in
/// reverse post-order. An inner loop is there by its header alone.
std::vector<std::vector<unsigned>> findRegions(const KernelFacts &Facts);

/// What every run of a kernel needs, worked out once.
struct Program {
  explicit Program(const KernelFacts &Facts);

  const KernelFacts &Facts;
  std::vector<Operation> Operations;
  /// In the order of their instructions, the shared side first.
  std::vector<AccessSite> Sites;
  /// For each instruction, and for the end, the first site from there on.
  std::vector<unsigned> FirstSite;
  std::vector<std::vector<unsigned>> Regions;
};

struct Trace {
  World Where;
  std::vector<Visits> OfInstruction;
  /// For each site, in the order in which they happened.
  std::vector<SmallVector<Touch, 0>> OfSite;
};

/// Loops make a few trips, so the time is linear in the size of the kernel.
Trace runWarp(const Program &Code, const World &Where);

} // namespace gestell::lanes

#endif
