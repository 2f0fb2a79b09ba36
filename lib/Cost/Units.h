// What one execution of an instruction asks of a multiprocessor, memory aside.

#ifndef GESTELL_LIB_COST_UNITS_H
#define GESTELL_LIB_COST_UNITS_H

#include "gestell/Cost/Estimate.h"
#include "gestell/Cost/Gpu.h"

namespace gestell::cost {

/// The instructions that hold a warp up in a way of their own.
enum class Hold : uint8_t {
  None,
  Barrier,
  Fence,
  /// LDGDEPBAR, or the last of a group of warpgroup multiplications.
  Commit,
  /// DEPBAR, which lets some of the latest groups stay in flight.
  AwaitGroups,
  /// A multiplication that runs beside the warp, until WARPGROUP.DEPBAR.
  AsyncProduct,
  AwaitProducts
};

struct UnitUse {
  /// The cycles for which it takes its scheduler's port, the banks of its
  /// registers, and its pipe.
  float IssueCycles = 1;
  float BankCycles = 0;
  Bottleneck Pipe = Bottleneck::Issue;
  float PipeCycles = 0;
  /// Only half of the FMA lanes multiply integers and halves.
  bool IsHeavy = false;
  bool UsesMemory = false;
  /// A store, or an atomic whose result nobody wants.
  bool IsStore = false;
  bool Writes = false;
  /// Until its result; for a fence or a barrier, until the warp goes on.
  float Latency = 0;
  /// The share of its fetches that miss the instruction cache; above 1 if they
  /// miss the next level too.
  float FetchMisses = 0;
  /// For a fence, how many times slower it makes the memory around it.
  float Drain = 0;
  Hold Holds = Hold::None;
  /// For a wait: its scoreboard, and the groups that may stay in flight.
  uint8_t Board = 0;
  uint8_t Allowed = 0;
  ControlBits Control;
};

/// By instruction.
std::vector<UnitUse> findUnitUses(const KernelFacts &Facts, const Gpu &Device);

} // namespace gestell::cost

#endif
