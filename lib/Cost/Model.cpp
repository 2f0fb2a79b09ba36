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

/// The instructions of the busiest scheduler, over the mean. Warp N of each
/// block tends to land on scheduler N mod 4.
static double unevennessOf(const Execution &Run) {
  ArrayRef<unsigned> Sampled = Run.Used.Sample->Warps;
  unsigned Warps = llvm::divideCeil(Run.Used.threads(), WarpLanes);
  std::vector<double> Lengths(Sampled.size());
  for (auto [Index, Warp] : llvm::enumerate(Run.Warps))
    Lengths[Index % Sampled.size()] += Warp.length();
  std::array<double, Schedulers> Loads = {};
  for (unsigned Warp = 0; Warp != Warps; ++Warp)
    Loads[Warp % Schedulers] +=
        Lengths[llvm::upper_bound(Sampled, Warp) - Sampled.begin() - 1];
  return *llvm::max_element(Loads) * std::min(Warps, Schedulers) /
         llvm::sum_of(Loads);
}

Model::Model(const KernelFacts &Facts, const Gpu &Device)
    : Facts(Facts), Device(Device), Units(findUnitUses(Facts, Device)),
      Where(place(double(Facts.execution().Used.Sample->BusyBlocks),
                  std::nullopt)),
      Caches(Facts, Device, Units, Where), Charged(Units.size()),
      Unevenness(unevennessOf(Facts.execution())) {
  std::vector<WhatIf::Effect> Unchanged(Units.size());
  Base = boundsOf(
      Unchanged, Where,
      timeBlock(Facts, Device, Units, Caches, Where, Unchanged, Charged));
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
      if (!Change.Effects.count(Inst))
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
  Demand[Bottleneck::Issue] =
      Issued *
      (Use.IssueCycles +
       std::max(0.0F, Use.BankCycles - std::max(1.0F, Use.PipeCycles)) *
           Device.Timings.BankSlots +
       Use.FetchMisses * Device.Timings.MissedFetchSlots);
  Demand[Bottleneck::Registers] = Issued * Use.BankCycles;
  Demand[Bottleneck::Fences] = Issued * Use.Drain;
  Demand[Use.Holds == Hold::Barrier ? Bottleneck::Barriers
                                    : Bottleneck::Latency] = Charged[Inst];
  Heavy += Use.IsHeavy ? Demand[Use.Pipe] : 0;
  if (!Use.UsesMemory)
    return Demand;
  const AccessTraffic &Moved = Caches.Traffic[Inst];

  bool IsConstant = Facts.instruction(Inst).space() == Space::Constant;
  Demand[IsConstant ? Bottleneck::Constant : Bottleneck::L1] =
      Effect.Traffic * (Effect.Dense ? Moved.LeastPasses : Moved.Passes);
  Demand[Use.Writes ? Bottleneck::Stores : Bottleneck::L2] =
      Effect.Traffic * (Effect.Dense ? Moved.LeastL2Bytes : Moved.L2Bytes);
  Demand[Bottleneck::Dram] =
      Effect.Traffic * (Effect.Dense ? Moved.LeastDramBytes : Moved.DramBytes);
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
  double Heavy = 0, Fetched = 0, Accesses = 0, Fences = 0;
  for (auto [Inst, Count] : llvm::enumerate(Facts.execution().Counts)) {
    if (Count == 0)
      continue;
    Fetched += Effects[Inst].Issue;
    double Issued = Count * On.WarpsPerBlock * Effects[Inst].Issue;
    Accesses += Caches.Traffic[Inst].L2Bytes > 0 ? Issued : 0;
    Fences += Units[Inst].Drain > 0 ? Issued : 0;
    for (auto [Sum, Own] :
         llvm::zip_equal(B, demandOf(Inst, Effects[Inst], Heavy)))
      Sum += Own;
  }
  B[Bottleneck::Fma] = std::max(Heavy, B[Bottleneck::Fma] - Heavy / 2);
  // Warps that stay to the end cannot be shared out evenly.
  double Warps = On.BlocksEach * On.WarpsPerBlock;
  double PerScheduler =
      (On.BlocksEach == On.Resident
           ? std::ceil(Warps / Schedulers)
           : Warps / std::min<double>(Schedulers, On.residentWarps())) /
      On.WarpsPerBlock * (1 + T.Imbalance * (Unevenness - 1));
  for (Bottleneck Unit :
       {Bottleneck::Issue, Bottleneck::Registers, Bottleneck::Alu,
        Bottleneck::Fma, Bottleneck::Fp64, Bottleneck::Xu, Bottleneck::Tensor})
    B[Unit] *= PerScheduler;
  B[Bottleneck::L1] *= On.BlocksEach;
  B[Bottleneck::Constant] *= On.BlocksEach;
  for (Bottleneck Way : {Bottleneck::L2, Bottleneck::Stores})
    B[Way] *= std::max(On.Blocks / T.L2Bytes, On.BlocksEach / T.PortBytes);
  B[Bottleneck::Dram] *= On.Blocks * Device.Megahertz /
                         (1000 * Device.DramGigabytes * T.DramEfficiency);
  B[Bottleneck::Atomics] *= On.Blocks;
  // A fence drains the few accesses around it.
  constexpr double AccessesPerFence = 8;
  if (Fences > 0)
    B[Bottleneck::Fences] *=
        std::max({B[Bottleneck::L2] + B[Bottleneck::Stores],
                  B[Bottleneck::Dram], B[Bottleneck::Atomics]}) /
        std::max(Fences, Accesses / AccessesPerFence);
  Found.WarpsPerScheduler = std::max(1.0, On.residentWarps() / Schedulers);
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
  Found.Phases = Waves * std::max(1.0, Block.L2Trips);
  Found.L2Trips = Waves * Block.L2Trips;
  Found.DramTrips = Waves * Block.DramTrips;
  return Found;
}

static double softMaximum(std::initializer_list<double> Values,
                          double Sharpness) {
  double Largest = std::max(Values);
  double Sum = 0;
  for (double Value : Values)
    Sum += Value > 0 ? std::pow(Value / Largest, Sharpness) : 0;
  return Sum == 0 ? 0 : Largest * std::pow(Sum, 1 / Sharpness);
}

double Model::microseconds(const Bounds &Of) const {
  const GpuTimings &T = Device.Timings;
  const Vector &B = Of.Cycles;
  double OwnPipes =
      softMaximum({std::max(B[Bottleneck::Issue], B[Bottleneck::Registers]),
                   B[Bottleneck::Alu], B[Bottleneck::Fma], B[Bottleneck::Fp64],
                   B[Bottleneck::Xu], B[Bottleneck::Tensor]},
                  T.PipeSharpness);
  double Pipes = softMaximum(
      {OwnPipes, B[Bottleneck::L1], B[Bottleneck::Constant]}, T.PipeSharpness);
  // A warp's latency has its own use of the pipes in it. Only the other warps
  // add.
  double Rivals =
      Pipes * (1 - 1 / (Of.WarpsPerScheduler *
                            (Pipes > 1.5 * OwnPipes ? Schedulers : 1) +
                        0.5));
  // In a short kernel of one wave, all warps load, compute and store at the
  // same times, so less overlaps.
  auto Softened = [&](double Sharpness) {
    return Sharpness - (Sharpness - 1) * T.LockStep / std::max(1.0, Of.Phases);
  };
  auto CyclesWith = [&](double Queueing) {
    double Latency =
        B[Bottleneck::Latency] + B[Bottleneck::Barriers] + Queueing;
    return std::max(
        Pipes, softMaximum({Latency, Rivals}, Softened(T.LatencySharpness)));
  };
  // The shorter the kernel, the busier its memory, and the longer each wait: in
  // a queue that is busy for a share U of the time, in proportion to U / (1 -
  // U). Bisection finds the time that agrees with its own waits.
  double L2 =
      softMaximum({B[Bottleneck::L2], B[Bottleneck::Stores]}, T.PortSharpness);
  double Busiest = std::max(L2, B[Bottleneck::Dram]);
  auto QueueingAt = [&](double Cycles) {
    return Of.L2Trips * T.L2Queue * L2 / (Cycles - L2) +
           Of.DramTrips * T.DramQueue * B[Bottleneck::Dram] /
               (Cycles - B[Bottleneck::Dram]);
  };
  double Low = std::max(Busiest, CyclesWith(0));
  double High = std::max(2 * Low, CyclesWith(QueueingAt(2 * Low)));
  for (unsigned Step = 0; Step != 30; ++Step) {
    double Middle = (Low + High) / 2;
    (CyclesWith(QueueingAt(Middle)) > Middle ? Low : High) = Middle;
  }
  double Cycles = softMaximum(
      {std::max(High, softMaximum({Pipes, L2, B[Bottleneck::Dram],
                                   T.ExposedLatency * B[Bottleneck::Latency]},
                                  Softened(T.MemorySharpness))),
       B[Bottleneck::Atomics], B[Bottleneck::Fences], B[Bottleneck::Launch]},
      T.ChipSharpness);
  return T.LaunchMicroseconds + Cycles / Device.Megahertz;
}

double Model::microseconds(const WhatIf &Change,
                           std::optional<double> Blocks) const {
  std::vector<WhatIf::Effect> Effects = effectsOf(Change);
  Placement On = place(Blocks.value_or(Where.Blocks), Change.Registers);
  return microseconds(boundsOf(
      Effects, On, timeBlock(Facts, Device, Units, Caches, On, Effects)));
}

/// For each loop, the share of its executions that is left if guessed loops are
/// short.
static std::vector<double> shortenLoops(const KernelFacts &Facts) {
  const Execution &Run = Facts.execution();
  std::vector<double> Left;
  for (auto [L, Trips, Guessed] :
       llvm::zip_equal(Facts.loops(), Run.Trips, Run.TripsAreGuessed))
    Left.push_back((L.Parent == NoIndex ? 1 : Left[L.Parent]) *
                   (Guessed && Trips > Execution::FewTrips
                        ? Execution::FewTrips / Trips
                        : 1));
  return Left;
}

double Model::cyclesIn(Scenario In, const WhatIf &Change) const {
  Gpu Warm = Device;
  Warm.Timings.DramLatency = Warm.Timings.L2Latency =
      In.InL1 ? Device.Timings.L1Latency : Device.Timings.L2Latency;
  WhatIf Shortened = Change;
  std::vector<double> Left = shortenLoops(Facts);
  for (unsigned Inst = 0; In.Short && Inst != Units.size(); ++Inst)
    if (unsigned LoopIndex = Facts.loopOf(Inst);
        LoopIndex != NoIndex && Left[LoopIndex] < 1) {
      WhatIf::Effect &E = Shortened.Effects[Inst];
      E = {E.Issue * Left[LoopIndex], E.Traffic * Left[LoopIndex],
           E.Wait * Left[LoopIndex], E.Dense};
    }
  std::vector<WhatIf::Effect> Effects = effectsOf(Shortened);
  Placement On = place(Where.Blocks, Change.Registers);
  Bounds Found =
      boundsOf(Effects, On, timeBlock(Facts, Warm, Units, Caches, On, Effects));
  Found.Cycles[Bottleneck::Dram] = Found.Cycles[Bottleneck::Launch] = 0;
  if (In.InL1)
    Found.Cycles[Bottleneck::L2] = 0;
  return (microseconds(Found) - Device.Timings.LaunchMicroseconds) *
         Device.Megahertz;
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
    if (Bottleneck(Index) == Bottleneck::Latency) {
      Nudged.L2Trips *= 1 + Nudge;
      Nudged.DramTrips *= 1 + Nudge;
    }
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
