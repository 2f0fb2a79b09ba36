// Each resource gives a lower bound on the time: all that is asked of it, over
// its rate. Latency gives another: the time of a block that runs alone, for
// each wave of blocks. A kernel near two bounds is slower than either, because
// its warps queue, so the bounds are combined by a p-norm, which is a soft
// maximum.

#include "Model.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Analysis/Machine.h"
#include <cmath>

using namespace gestell;
using namespace gestell::cost;
using Model = Estimate::Model;

Model::Model(const KernelFacts &Facts, const Gpu &Device)
    : Facts(Facts), Device(Device), Units(findUnitUses(Facts, Device)),
      Where(place(double(Facts.execution().Used.Sample->BusyBlocks),
                  std::nullopt)),
      Caches(Facts, Device, Units, Where), Charged(Units.size()) {
  std::vector<WhatIf::Effect> Unchanged(Units.size());
  Base = boundsOf(Unchanged, Where,
                  timeBlock(Facts, Device, Units, Caches, Unchanged, Charged));
  for (unsigned Inst = 0; Inst != Units.size(); ++Inst) {
    double Heavy = 0;
    for (auto [Sum, Own] : llvm::zip_equal(Total, demandOf(Inst, {}, Heavy)))
      Sum += Own;
  }
}

Placement Model::place(double Blocks, std::optional<unsigned> Registers) const {
  BlockDemand Demand = Facts.occupancy()->Demand;
  Demand.Registers = Registers.value_or(Demand.Registers);
  std::optional<Occupancy> Fit =
      computeOccupancy(Arch{Device.ArchNumber}, Demand);
  Placement On;
  On.Blocks = Blocks;
  On.WarpsPerBlock = llvm::divideCeil(Demand.Threads, WarpLanes);
  On.BlocksEach = std::ceil(Blocks / Device.Multiprocessors);
  On.Resident = std::clamp<double>(Fit ? Fit->Blocks : 1, 1, On.BlocksEach);
  return On;
}

/// A routine keeps the share of its cost that its calls keep.
std::vector<WhatIf::Effect> Model::effectsOf(const WhatIf &Change) const {
  std::vector<WhatIf::Effect> Effects(Units.size());
  for (const auto &[Inst, Effect] : Change.Effects)
    Effects[Inst] = Effect;
  ArrayRef<double> Counts = Facts.execution().Counts;
  for (unsigned Routine : Facts.flow().routineOrder()) {
    double All = 0, Kept = 0;
    for (unsigned Call : Facts.callSites(Routine)) {
      All += Counts[Call];
      Kept += Counts[Call] * Effects[Call].Traffic;
    }
    const Subroutine &Code = Facts.kernel().Subroutines[Routine];
    for (unsigned Inst = Code.Begin; Kept != All && Inst != Code.End; ++Inst)
      if (!Change.Effects.contains(Inst))
        Effects[Inst] = {Kept / All, Kept / All, Kept / All};
  }
  return Effects;
}

/// For an average block, in cycles of a scheduler or of a cache, or in bytes.
Model::Vector Model::demandOf(unsigned Inst, const WhatIf::Effect &Effect,
                              double &Heavy) const {
  Vector Demand = {};
  const UnitUse &Use = Units[Inst];
  double Issued =
      Facts.execution().Counts[Inst] * Where.WarpsPerBlock * Effect.Issue;
  Demand[Use.Pipe] = Issued * Use.PipeCycles;
  Demand[Bottleneck::Issue] = Issued * Use.IssueCycles;
  Demand[Use.Holds == Hold::Barrier ? Bottleneck::Barriers
                                    : Bottleneck::Latency] = Charged[Inst];
  Heavy += Use.IsHeavy ? Demand[Use.Pipe] : 0;
  if (!Use.UsesMemory)
    return Demand;
  const AccessTraffic &Moved = Caches.Traffic[Inst];
  auto Bytes = [&](double Actual) {
    return Effect.Traffic *
           (Effect.Dense ? std::min(Actual, Moved.UsefulBytes) : Actual);
  };
  bool IsConstant = Facts.instruction(Inst).space() == Space::Constant;
  Demand[IsConstant ? Bottleneck::Constant : Bottleneck::L1] =
      Effect.Traffic * (Effect.Dense ? Moved.LeastPasses : Moved.Passes);
  Demand[Bottleneck::L2] = Bytes(Moved.L2Bytes);
  Demand[Bottleneck::Dram] = Bytes(Moved.DramBytes);
  Demand[Bottleneck::Atomics] =
      Effect.Traffic * Moved.SerialCycles / (Effect.Dense ? WarpLanes : 1);
  return Demand;
}

Model::Bounds Model::boundsOf(ArrayRef<WhatIf::Effect> Effects,
                              const Placement &On,
                              const BlockLatency &Block) const {
  const GpuTimings &T = Device.Timings;
  Bounds Found;
  Vector &B = Found.Cycles;
  double Heavy = 0, Fetched = 0;
  for (auto [Inst, Count] : llvm::enumerate(Facts.execution().Counts)) {
    if (Count == 0)
      continue;
    Fetched += Effects[Inst].Issue;
    for (auto [Sum, Own] :
         llvm::zip_equal(B, demandOf(Inst, Effects[Inst], Heavy)))
      Sum += Own;
  }
  B[Bottleneck::Fma] = std::max(Heavy, B[Bottleneck::Fma]);
  double PerScheduler =
      On.BlocksEach / std::min<double>(Schedulers, On.residentWarps());
  for (Bottleneck Unit : {Bottleneck::Issue, Bottleneck::Alu, Bottleneck::Fma,
                          Bottleneck::Fp64, Bottleneck::Xu, Bottleneck::Tensor})
    B[Unit] *= PerScheduler;
  B[Bottleneck::L1] *= On.BlocksEach;
  B[Bottleneck::Constant] *= On.BlocksEach;
  B[Bottleneck::L2] *=
      std::max(On.Blocks / T.L2Bytes, On.BlocksEach / T.PortBytes);
  B[Bottleneck::Dram] *= On.Blocks * Device.Megahertz /
                         (1000 * Device.DramGigabytes * T.DramEfficiency);
  B[Bottleneck::Atomics] *= On.Blocks;
  B[Bottleneck::Launch] = T.BlockInterval *
                          double(Facts.execution().Used.blocks()) * On.Blocks /
                          Where.Blocks;

  // After a few waves, blocks no longer start together.
  constexpr double DistinctWaves = 4;
  double Waves = On.BlocksEach / On.Resident;
  Waves = Waves > DistinctWaves ? Waves : std::ceil(Waves);
  B[Bottleneck::Barriers] = Waves * Block.BarrierCycles;
  B[Bottleneck::Latency] =
      Waves * (Block.Cycles - Block.BarrierCycles + T.BlockTurnover) +
      T.ColdFetch * Fetched;
  Found.RoundTrips = Waves * Block.RoundTrips;
  return Found;
}

static double softMaximum(std::initializer_list<double> Values,
                          double Sharpness) {
  double Largest = std::max(Values);
  double Sum = 0;
  for (double Value : Values)
    Sum += Value > 0 ? std::pow(Value / Largest, Sharpness) : 0;
  return Largest * std::pow(Sum, 1 / Sharpness);
}

double Model::microseconds(const Bounds &Of) const {
  const GpuTimings &T = Device.Timings;
  const Vector &B = Of.Cycles;
  double Pipes = softMaximum({B[Bottleneck::Issue], B[Bottleneck::Alu],
                              B[Bottleneck::Fma], B[Bottleneck::Fp64],
                              B[Bottleneck::Xu], B[Bottleneck::Tensor],
                              B[Bottleneck::L1], B[Bottleneck::Constant]},
                             T.PipeSharpness);
  double OnChip =
      softMaximum({B[Bottleneck::Latency] + B[Bottleneck::Barriers], Pipes},
                  T.LatencySharpness);
  double Cycles = softMaximum({OnChip, B[Bottleneck::L2], B[Bottleneck::Dram],
                               B[Bottleneck::Atomics], B[Bottleneck::Launch]},
                              T.ChipSharpness);
  return T.LaunchMicroseconds + Cycles / Device.Megahertz;
}

double Model::microseconds(const WhatIf &Change,
                           std::optional<double> Blocks) const {
  std::vector<WhatIf::Effect> Effects = effectsOf(Change);
  return microseconds(
      boundsOf(Effects, place(Blocks.value_or(Where.Blocks), Change.Registers),
               timeBlock(Facts, Device, Units, Caches, Effects)));
}

/// The time doubles when every bound does. So the amounts by which it grows
/// with each bound add up to the whole, by Euler's theorem.
Model::Vector Model::shares() const {
  constexpr double Nudge = 1e-3;
  double Whole = microseconds(Base);
  Vector Shares = {};
  double Sum = 0;
  for (size_t Index = 0; Index != BottleneckCount; ++Index) {
    Bounds Nudged = Base;
    Nudged.Cycles.at(Index) *= 1 + Nudge;
    if (Bottleneck(Index) == Bottleneck::Latency)
      Nudged.RoundTrips *= 1 + Nudge;
    Sum += Shares.at(Index) = std::max(0.0, microseconds(Nudged) - Whole);
  }
  double Fixed = Device.Timings.LaunchMicroseconds / Whole;
  for (double &Share : Shares)
    Share *= (1 - Fixed) / Sum;
  Shares[Bottleneck::Launch] += Fixed;
  return Shares;
}

Model::Vector Model::partOf(unsigned Inst) const {
  double Heavy = 0;
  Vector Part = demandOf(Inst, {}, Heavy);
  for (auto [Own, Sum] : llvm::zip_equal(Part, Total))
    Own = Sum > 0 ? Own / Sum : 0;
  return Part;
}
