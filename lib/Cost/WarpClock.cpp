// A warp issues in order. After each instruction it stalls for the cycles in
// the control bits, which cover every fixed latency. A result of variable
// latency sets a scoreboard, and an instruction waits until those in its mask
// are clear.

#include "WarpClock.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Analysis/Machine.h"
#include <cmath>
#include <deque>

using namespace gestell;
using namespace gestell::cost;

namespace {

/// A result that is still to come.
struct Pending {
  double Ready = 0;
  unsigned Inst = 0;
  /// The round trips to L2 and to DRAM that each cycle of waiting for it
  /// amounts to.
  double L2Trips = 0;
  double DramTrips = 0;

  void add(const Pending &Other) {
    if (Other.Ready > Ready)
      *this = Other;
  }
};

/// What a warp did on its way to a barrier, or to its exit.
struct Phase {
  double Cycles = 0;
  /// The part of them that it waited for L2 and DRAM, which differs by warp.
  double FarCycles = 0;
  double L2Trips = 0;
  double DramTrips = 0;
  double Passed = 0; ///< How often it got there.
};

class WarpClock {
public:
  WarpClock(const GpuTimings &T, double FenceFactor, ArrayRef<UnitUse> Units,
            ArrayRef<WhatIf::Effect> Effects,
            llvm::MutableArrayRef<double> Charged)
      : T(T), FenceFactor(FenceFactor), Units(Units), Effects(Effects),
        Charged(Charged) {}

  /// \p Share is the part of an average warp that this one is.
  void run(const WarpRun &Warp, ArrayRef<Service> Services, double Share);

  /// By barrier; the exit is past the last instruction.
  llvm::SmallDenseMap<unsigned, Phase, 8> Phases;
  double AtBarriers = 0;

private:
  void pass(double Cycles, unsigned Inst);
  void endPhase(unsigned At);
  void await(const Pending &Result);
  Pending access(unsigned Inst, const Service &S);
  void hold(unsigned Inst, Pending &Result);
  void step(unsigned Inst, const Service *S);

  const GpuTimings &T;
  double FenceFactor;
  ArrayRef<UnitUse> Units;
  ArrayRef<WhatIf::Effect> Effects;
  llvm::MutableArrayRef<double> Charged;
  double Share = 0;
  double Weight = 1;
  double Now = 0;
  Phase Current;
  /// The lines that it has asked L2 for since it last waited for any.
  double LinesInFlight = 0;
  std::array<Pending, Scoreboards> Boards;
  /// When the units that take one instruction at a time are free again.
  double MemoryFree = 0;
  std::array<double, BottleneckCount> PipeFree = {};
  /// Asynchronous copies and products: those not yet in a group, and the
  /// groups.
  Pending Copies, Products;
  std::deque<Pending> Groups;
};

} // namespace

void WarpClock::pass(double Cycles, unsigned Inst) {
  Now += Cycles;
  Current.Cycles += Weight * Cycles;
  if (!Charged.empty())
    Charged[Inst] += Share * Weight * Cycles;
}

void WarpClock::endPhase(unsigned At) {
  Phase &Sum = Phases[At];
  Sum = {Sum.Cycles + Current.Cycles, Sum.FarCycles + Current.FarCycles,
         Sum.L2Trips + Current.L2Trips, Sum.DramTrips + Current.DramTrips,
         Sum.Passed + Weight};
  Current = {};
}

void WarpClock::await(const Pending &Result) {
  if (Result.Ready <= Now)
    return;
  if (double Cycles = Weight * (Result.Ready - Now); Result.L2Trips > 0) {
    Current.FarCycles += Cycles;
    Current.L2Trips += Cycles * Result.L2Trips;
    Current.DramTrips += Cycles * Result.DramTrips;
    LinesInFlight = 0;
  }
  pass(Result.Ready - Now, Result.Inst);
}

/// One warp's accesses enter the memory unit in order.
Pending WarpClock::access(unsigned Inst, const Service &S) {
  constexpr double LeastInterval = 4;
  const WhatIf::Effect &Effect = Effects[Inst];
  if (S.Passes == 0)
    return {Now + 2 * LeastInterval * Effect.Wait, Inst};
  double Passes = Effect.Dense ? S.LeastPasses : S.Passes;
  double Start = std::max(Now, MemoryFree);
  MemoryFree =
      Start + std::max(Passes * Effect.Traffic, LeastInterval * Effect.Issue);
  double Latency = std::max(S.Latency - T.PassLatency * (S.Passes - Passes),
                            T.SharedLatency);
  if (S.FromL2 == 0 || Units[Inst].IsStore)
    return {Start + Latency * Effect.Wait, Inst};
  Latency += S.FromL2 * (T.L2Latency - T.L1Latency) +
             S.FromDram * (T.DramLatency - T.L2Latency);
  LinesInFlight +=
      S.FromL2 * std::min<double>(S.Lines, Effect.Dense ? Passes : S.Lines);
  double Spread =
      1 + T.LineSpread * std::log2(std::max(
                             LinesInFlight / std::max(Effect.Wait, 0.1), 1.0));
  return {Start + Latency * Spread * Effect.Wait, Inst, S.FromL2 / Latency,
          S.FromDram / Latency};
}

void WarpClock::hold(unsigned Inst, Pending &Result) {
  const UnitUse &Use = Units[Inst];
  switch (Use.Holds) {
  case Hold::None:
    return;
  case Hold::Barrier:
    pass(Use.Latency * Effects[Inst].Wait, Inst);
    AtBarriers += Weight * Use.Latency * Effects[Inst].Wait;
    if (Effects[Inst].Wait > 0)
      endPhase(Inst);
    return;
  case Hold::Fence:
    pass(Use.Latency * FenceFactor * Effects[Inst].Wait, Inst);
    Result.Ready = Now;
    return;
  case Hold::Commit:
    Groups.push_back(Result = Copies);
    return;
  case Hold::AwaitGroups:
    if (Groups.empty() && Use.Allowed == 0)
      await(Boards[Use.Board]);
    for (; Groups.size() > Use.Allowed; Groups.pop_front())
      await(Groups.front());
    return;
  case Hold::AsyncProduct:
    Products.add(Result);
    return;
  case Hold::AwaitProducts:
    if (Use.Allowed == 0)
      await(Products);
    return;
  }
}

void WarpClock::step(unsigned Inst, const Service *S) {
  const UnitUse &Use = Units[Inst];
  const WhatIf::Effect &Effect = Effects[Inst];
  for (unsigned Mask = Use.Control.WaitMask; Mask; Mask &= Mask - 1)
    await(Boards[llvm::countr_zero(Mask) % Scoreboards]);

  Pending Result = {Now + Use.Latency * Effect.Wait, Inst};
  double OperandsRead = Now;
  if (S) {
    Result = access(Inst, *S);
    OperandsRead = MemoryFree;
    if (Use.Control.WriteBarrier >= Scoreboards && S->FromL2 > 0 &&
        !Use.IsStore)
      Copies.add(Result);
  } else if (Use.Control.WriteBarrier < Scoreboards ||
             Use.Holds == Hold::AsyncProduct) {
    double &Free = PipeFree[size_t(Use.Pipe)];
    double Start = std::max(Now, Free);
    Free = Start + Use.PipeCycles * Effect.Issue;
    Result.Ready += (Use.Holds == Hold::AsyncProduct ? Free : Start) - Now;
  }
  hold(Inst, Result);
  constexpr double OperandCycles = 10;
  if (Use.Control.WriteBarrier < Scoreboards)
    Boards[Use.Control.WriteBarrier].add(Result);
  if (Use.Control.ReadBarrier < Scoreboards)
    Boards[Use.Control.ReadBarrier].add(
        {std::min(OperandsRead + OperandCycles * Effect.Issue, Result.Ready),
         Inst});
  pass(std::max<double>(
           std::max<unsigned>(Use.Control.Stall, 1),
           Use.FetchMisses > 0 ? 1 + Use.FetchMisses * T.MissedFetch : 0) *
           Effect.Issue,
       Inst);
}

void WarpClock::run(const WarpRun &Warp, ArrayRef<Service> Services,
                    double Part) {
  Share = Part;
  const Service *Next = Services.data();
  for (auto [Index, S] : llvm::enumerate(Warp.Path)) {
    Weight = S.Weight;
    for (unsigned Inst = S.Begin; Inst != S.End; ++Inst)
      step(Inst, Units[Inst].UsesMemory ? Next++ : nullptr);
    bool Jumps =
        Index + 1 != Warp.Path.size() && Warp.Path[Index + 1].Begin != S.End;
    pass(Effects[S.End - 1].Issue * ((Jumps || S.Diverges ? T.TakenBranch : 0) +
                                     (S.Diverges ? T.Divergence : 0)),
         S.End - 1);
  }
  Weight = 1;
  endPhase(Units.size());
}

BlockLatency cost::timeBlock(const KernelFacts &Facts, const Gpu &Device,
                             ArrayRef<UnitUse> Units, const CacheModel &Caches,
                             const Placement &Where,
                             ArrayRef<WhatIf::Effect> Effects,
                             llvm::MutableArrayRef<double> Charged) {
  const Execution &Run = Facts.execution();
  double Blocks = double(Run.Used.Sample->Blocks.size());
  const GpuTimings &T = Device.Timings;
  // Between two barriers, a block is as slow as its slowest warp.
  std::map<std::pair<unsigned, unsigned>, Phase> Slowest;
  BlockLatency Block;
  double Mean = 0;
  for (auto [Warp, Services] : llvm::zip_equal(Run.Warps, Caches.Services)) {
    double Share = Warp.Weight / Where.WarpsPerBlock / Blocks;
    WarpClock Clock(T, 1 + T.FenceCrowding * std::log2(Where.residentWarps()),
                    Units, Effects, Charged);
    Clock.run(Warp, Services, Share);
    for (const auto &[End, Own] : Clock.Phases) {
      if (Phase &Worst = Slowest[{Warp.Block, End}]; Own.Cycles > Worst.Cycles)
        Worst = Own;
      Mean += Share * Own.Cycles;
    }
    Block.BarrierCycles += Share * Clock.AtBarriers;
  }
  for (const Phase &Worst : llvm::make_second_range(Slowest))
    Block.Cycles += Worst.Cycles / Blocks;
  if (Block.BarrierCycles > 0)
    Block.BarrierCycles += std::max(0.0, Block.Cycles - Mean);
  for (const Phase &Worst : llvm::make_second_range(Slowest)) {
    // Over many waits in a row, the luck of the warps evens out.
    double Waits = std::max(1.0, Worst.L2Trips / std::max(Worst.Passed, 1.0));
    double Lag =
        T.WarpSpread * std::log2(Where.WarpsPerBlock) / std::sqrt(Waits);
    Block.Cycles += Lag * Worst.FarCycles / Blocks;
    Block.L2Trips += (1 + Lag) * Worst.L2Trips / Blocks;
    Block.DramTrips += (1 + Lag) * Worst.DramTrips / Blocks;
  }
  return Block;
}
