// Combines what a kernel asks of each resource into a time.

#ifndef GESTELL_LIB_COST_MODEL_H
#define GESTELL_LIB_COST_MODEL_H

#include "WarpClock.h"

namespace gestell {

class Estimate::Model {
public:
  /// A figure for each bottleneck.
  struct Vector : std::array<double, BottleneckCount> {
    double &operator[](Bottleneck B) { return at(size_t(B)); }
    double operator[](Bottleneck B) const { return at(size_t(B)); }
  };
  /// The cycles that the launch would take if each resource were the only
  /// limit.
  struct Bounds {
    Vector Cycles = {};
    /// The waits in the latency that grow when L2 and DRAM are busy.
    double L2Trips = 0;
    double DramTrips = 0;
    double WarpsPerScheduler = 1;
    /// How often a multiprocessor starts afresh with new loads or new blocks.
    double Phases = 1;
  };

  Model(const KernelFacts &Facts, const Gpu &Device);

  /// With \p Blocks for the grid's busy ones, if given.
  double microseconds(const WhatIf &Change,
                      std::optional<double> Blocks = {}) const;
  /// A launch whose data is in L2, and which itself takes no time.
  struct Scenario {
    bool InL1;  ///< What it reads is even in L1.
    bool Short; ///< Each loop of unknown length makes only a few trips.
  };
  double cyclesIn(Scenario In, const WhatIf &Change) const;
  /// How much of the time each bottleneck accounts for; they add up to 1.
  Vector shares() const;
  /// The share of each bottleneck that is due to an instruction.
  Vector partOf(unsigned Inst) const;

  const cost::Placement &placement() const { return Where; }
  const Bounds &bounds() const { return Base; }
  double microseconds(const Bounds &B) const;

private:
  cost::Placement place(double Blocks, std::optional<unsigned> Registers) const;
  std::vector<WhatIf::Effect> effectsOf(const WhatIf &Change) const;
  Vector demandOf(unsigned Inst, const WhatIf::Effect &Effect,
                  double &Heavy) const;
  Bounds boundsOf(ArrayRef<WhatIf::Effect> Effects, const cost::Placement &On,
                  const cost::BlockLatency &Block) const;

  const KernelFacts &Facts;
  const Gpu &Device;
  std::vector<cost::UnitUse> Units;
  cost::Placement Where;
  cost::CacheModel Caches;
  /// The cycles of an average warp that are due to each instruction.
  std::vector<double> Charged;
  double Unevenness;
  Bounds Base;
  /// The sum of every instruction's demand.
  Vector Total = {};
};

} // namespace gestell

#endif
