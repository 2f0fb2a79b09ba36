// Chooses the warps that stand for a grid, and runs them.

#include "gestell/Analysis/Execution.h"
#include "Assumptions.h"
#include "BlockRunner.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace gestell;
using namespace gestell::lanes;

/// The instructions that the sampled warps may run in all.
static constexpr size_t SampleSteps = 24000;
/// The same where arguments are assumed, which no precision can make up for.
static constexpr size_t RoughSteps = 4000;

double WarpRun::length() const {
  double Length = 0;
  for (const Stretch &S : Path)
    Length += double(S.Weight) * (S.End - S.Begin);
  return Length;
}

/// A grid can be far larger than its work. The idle blocks are then the last.
static uint64_t countBusyBlocks(BlockRunner &Runner, uint64_t Blocks,
                                double FirstLength) {
  auto IsIdle = [&](uint64_t Index) {
    // A block that computes as long as the first is busy, even if only the
    // first stores a result.
    constexpr double IdleShare = 0.25, BusyShare = 0.9;
    Runner.DataBranches.clear();
    Runner.startBlock(Index);
    WarpRun Run = Runner.runWarp(0);
    return Runner.DataBranches.empty() &&
           Run.length() < BusyShare * FirstLength &&
           (Run.length() < IdleShare * FirstLength ||
            llvm::none_of(
                Run.Accesses,
                [](const MemoryUse &Use) {
                  return Use.Where == Space::Global;
                }));
  };
  constexpr uint64_t FewBlocks = 8;
  if (Blocks <= FewBlocks || !IsIdle(Blocks - 1) || !IsIdle(Blocks * 3 / 4) ||
      !IsIdle(Blocks * 7 / 8 + 1) || IsIdle(0))
    return Blocks;
  constexpr uint64_t Precision = 64;
  uint64_t Busy = 0, Idle = Blocks * 3 / 4;
  while (Idle - Busy > 1 + Busy / Precision) {
    uint64_t Middle = Busy + (Idle - Busy) / 2;
    (IsIdle(Middle) ? Idle : Busy) = Middle;
  }
  return Idle;
}

/// The first warp often has work of its own, and the second shows what
/// neighbours share. The others are spread over the block.
static SmallVector<unsigned, 8> spreadWarps(unsigned Warps, size_t Affordable) {
  unsigned Count = std::min<size_t>(Warps, std::max<size_t>(Affordable, 2));
  SmallVector<unsigned, 8> Chosen = {0};
  for (unsigned Index = 1; Index < Count; ++Index)
    Chosen.push_back(1 + (Index - 1) * (Warps - 1) / (Count - 1));
  return Chosen;
}

static unsigned warpsOf(const Launch &Used) {
  return llvm::divideCeil(Used.threads(), WarpLanes);
}

/// Assumed sizes need not match the grid. Every block is then taken to be busy,
/// like one near the start; the very first has the boundary. Returns its first
/// warp's run.
static WarpRun chooseRoughSample(const KernelFacts &Facts, BlockRunner &Runner,
                                 Launch &Used) {
  const Dim3 &Grid = *Used.Grid;
  uint64_t Inner = (Grid[0] > 1 ? 1 : 0) + (Grid[1] > 1 ? Grid[0] : 0) +
                   (Grid[2] > 1 ? uint64_t(Grid[0]) * Grid[1] : 0);
  auto Writes = [&](const Instruction &I) {
    return (I.isStore() || I.isAtomic()) && I.space() != Space::Local &&
           Runner.mostLanes()[I.index()];
  };
  WarpRun First;
  for (uint64_t Index : {Inner, uint64_t(0)}) {
    Runner.forget();
    Runner.startBlock(Index);
    First = Runner.runWarp(0);
    Used.Sample->Blocks = {Index};
    if (Index == 0 || llvm::any_of(Facts.instructions(), Writes))
      break;
  }
  Used.Sample->BusyBlocks = Used.blocks();
  Used.Sample->Warps = spreadWarps(
      warpsOf(Used), RoughSteps / std::max<size_t>(Runner.steps(), 1));
  return First;
}

static void chooseSample(BlockRunner &Runner, Launch &Used) {
  constexpr size_t MostBlocks = 4;
  GridSample &Sample = *Used.Sample;
  Runner.startBlock(0);
  double FirstLength = Runner.runWarp(0).length();
  size_t Affordable = SampleSteps / std::max<size_t>(Runner.steps(), 1);
  Sample.Warps = spreadWarps(warpsOf(Used), Affordable);
  Sample.BusyBlocks = countBusyBlocks(Runner, Used.blocks(), FirstLength);
  uint64_t Count =
      std::clamp<uint64_t>(Affordable / Sample.Warps.size(), 1,
                           std::min(MostBlocks, Sample.BusyBlocks));
  // One from each equal part of the grid. Steps of the golden ratio keep them
  // from all lying in one column.
  for (uint64_t Index = 0; Index != Count; ++Index) {
    double Within = std::fmod(0.43 + double(Index) * llvm::numbers::phi, 1);
    Sample.Blocks.push_back(uint64_t((double(Index) + Within) / double(Count) *
                                     double(Sample.BusyBlocks)));
  }
}

/// \p First is the run of the first warp, if that has just been made.
static void runSample(BlockRunner &Runner, std::optional<WarpRun> First,
                      Execution &Run) {
  const GridSample &Sample = *Run.Used.Sample;
  double Warps = warpsOf(Run.Used);
  if (!First)
    Runner.forget();
  for (auto [Position, Index] : llvm::enumerate(Sample.Blocks)) {
    if (!First)
      Runner.startBlock(Index);
    for (unsigned Warp : Sample.Warps) {
      WarpRun &Ran = Run.Warps.emplace_back(
          First ? *std::exchange(First, std::nullopt) : Runner.runWarp(Warp));
      Ran.Block = Position;
      Ran.Weight =
          Warp == 0 ? 1 : (Warps - 1) / double(Sample.Warps.size() - 1);
      double Share = Ran.Weight / Warps / double(Sample.Blocks.size());
      for (const Stretch &S : Ran.Path)
        for (unsigned Inst = S.Begin; Inst != S.End; ++Inst)
          Run.Counts[Inst] += Share * S.Weight;
    }
  }
  Run.DataBranches.assign(Runner.DataBranches.begin(),
                          Runner.DataBranches.end());
  Run.PollingLoops.assign(Runner.PollingLoops.begin(),
                          Runner.PollingLoops.end());
  Run.CutLoops.assign(Runner.CutLoops.begin(), Runner.CutLoops.end());
}

Execution gestell::execute(const KernelFacts &Facts) {
  Execution Run;
  Run.Used = Facts.launch();
  Run.Counts.resize(Facts.instructions().size());
  Run.Trips.resize(Facts.instructions().empty() ? 0 : Facts.loops().size());
  Run.TripsAreGuessed.resize(Run.Trips.size());
  Run.TripsAreData.resize(Run.Trips.size());
  Run.MostLanes.resize(Facts.instructions().size());
  Run.BlockAxes.resize(Facts.instructions().size());
  if (Facts.instructions().empty() || !Run.Used.threads() ||
      !Facts.kernel().whyNotAnalysable().empty())
    return Run;

  Dependences Flow(Facts);
  assumeLaunch(Facts, Flow, Run);
  for (const Instruction &I : Facts.instructions())
    if (const Operand *At = I.accessesMemory() ? I.address() : nullptr)
      Run.BlockAxes[I.index()] = (Flow.sourceOf(I, At->Base).From |
                                  Flow.sourceOf(I, At->Index).From) >>
                                 FirstAxisTerm;
  bool IsFirst = !Run.Used.Sample;
  if (IsFirst)
    Run.Used.Sample.emplace();
  // Another compile may need other parameters, and must still sample as this
  // one does.
  bool &IsRough = Run.Used.Sample->IsRough;
  IsRough = IsFirst ? !Run.AssumedParameters.empty() : IsRough;
  BlockRunner Runner(Facts, Flow, Run.Used, IsRough);
  std::optional<WarpRun> First;
  if (IsFirst && IsRough)
    First = chooseRoughSample(Facts, Runner, Run.Used);
  else if (IsFirst)
    chooseSample(Runner, Run.Used);
  runSample(Runner, std::move(First), Run);
  for (auto [Index, Trips] : llvm::enumerate(Run.Trips))
    Trips = Runner.meanTrips(Index);
  Run.MostLanes = Runner.mostLanes();
  return Run;
}
