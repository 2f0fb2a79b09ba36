// Answers questions about a kernel's time from its model.

#include "Model.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Analysis/Machine.h"
#include <numeric>

using namespace gestell;

StringRef gestell::bottleneckName(Bottleneck B) {
  static constexpr std::array<const char *, BottleneckCount> Names = {
      "latency", "barriers", "issue",   "registers", "alu",      "fma",
      "fp64",    "xu",       "tensor",  "l1",        "constant", "l2",
      "stores",  "dram",     "atomics", "fences",    "launch"};
  return Names[size_t(B)];
}

StringRef gestell::limitName(Bottleneck B) {
  if (B == Bottleneck::Barriers || B == Bottleneck::Fences)
    return "synchronisation";
  if (B == Bottleneck::Registers)
    return "issue";
  if (B >= Bottleneck::Alu && B <= Bottleneck::Tensor)
    return "pipe";
  return B >= Bottleneck::L1 && B <= Bottleneck::Atomics ? "memory"
                                                         : bottleneckName(B);
}

WhatIf &WhatIf::scale(ArrayRef<unsigned> Instructions, double Factor) {
  assert(Factor >= 0 && "a cost cannot be negative");
  for (unsigned Inst : Instructions)
    Effects[Inst] = {Factor, Factor, Factor};
  return *this;
}

WhatIf &WhatIf::widen(ArrayRef<unsigned> Accesses, double Factor) {
  assert(Factor >= 1 && "an access cannot get narrower");
  for (unsigned Inst : Accesses)
    Effects[Inst].Issue = 1 / Factor;
  return coalesce(Accesses);
}

WhatIf &WhatIf::overlap(ArrayRef<unsigned> Loads, double Factor) {
  assert(Factor >= 1 && "at least one load is in flight");
  for (unsigned Inst : Loads)
    Effects[Inst].Wait = 1 / Factor;
  return *this;
}

WhatIf &WhatIf::coalesce(ArrayRef<unsigned> Accesses) {
  for (unsigned Inst : Accesses)
    Effects[Inst].Dense = true;
  return *this;
}

WhatIf &WhatIf::registers(unsigned Count) {
  Registers = Count;
  return *this;
}

static const Gpu &gpuOf(const KernelFacts &Facts) {
  const Gpu *Named = findGpu(Facts.launch().Gpu);
  return Named ? *Named : usualGpu(Facts.kernel().Target);
}

/// The share of the time that goes to code which a branch on data lets run.
static double shareBehindData(const KernelFacts &Facts, const Estimate &Cost) {
  const ControlFlow &Flow = Facts.flow();
  std::vector<bool> Behind(Flow.blocks().size());
  std::vector<unsigned> Instructions;
  for (unsigned Branch : Facts.execution().DataBranches) {
    const Block &From = Flow.block(Flow.blockOf(Branch));
    SmallVector<unsigned, 2> Work = From.Successors;
    while (!Work.empty()) {
      unsigned Index = Work.pop_back_val();
      if (Behind[Index] || (Index == From.PostDominator && !From.MayEnd))
        continue;
      Behind[Index] = true;
      llvm::append_range(Instructions, Flow.block(Index).instructions());
      llvm::append_range(Work, Flow.block(Index).Successors);
    }
  }
  // What the made-up data never let run might run as often as the branch does.
  double Issued = 0, Skipped = 0, Busiest = 0;
  for (double Count : Facts.execution().Counts)
    Issued += Count;
  for (unsigned Branch : Facts.execution().DataBranches)
    Busiest = std::max(Busiest, Cost.executions(Branch));
  for (unsigned Inst : Instructions)
    Skipped += Cost.executions(Inst) == 0 && !Facts.isCold(Inst) ? Busiest : 0;
  return Cost.microseconds(Instructions) / Cost.microseconds() +
         Skipped / Issued;
}

Estimate::Estimate(const KernelFacts &Facts) : Estimate(Facts, gpuOf(Facts)) {}

Estimate::Estimate(const KernelFacts &Facts, const Gpu &Device)
    : Facts(Facts), Device(Device), Times(Facts.instructions().size()) {
  if (!Facts.occupancy() || !Facts.occupancy()->Blocks ||
      Facts.execution().Warps.empty())
    return;
  Timed = std::make_unique<Model>(Facts, Device);
  Microseconds = Timed->microseconds(Timed->bounds());
  Shares = Timed->shares();
  for (auto [Inst, Time] : llvm::enumerate(Times))
    if (executions(Inst) > 0)
      for (auto [Share, Part] : llvm::zip_equal(Shares, Timed->partOf(Inst)))
        Time += Microseconds * Share * Part;
  // Less than this cannot turn a gain that is worth a warning into none.
  constexpr double TellingShare = 0.15;
  Unsure = !Facts.execution().CutLoops.empty() ||
           shareBehindData(Facts, *this) >= TellingShare;
}

Estimate::~Estimate() = default;

const Launch &Estimate::launch() const { return Facts.execution().Used; }

Bottleneck Estimate::limit() const {
  return Bottleneck(llvm::max_element(Shares) - Shares.begin());
}

Bottleneck Estimate::limitOfLoop(unsigned LoopIndex) const {
  return limitOf(Facts.flow().instructionsOf(LoopIndex));
}

std::optional<TripCost> Estimate::tripOf(unsigned LoopIndex) const {
  const ControlFlow &Flow = Facts.flow();
  unsigned First = LoopIndex == NoIndex
                       ? 0
                       : Flow.block(Flow.loops()[LoopIndex].Header).Begin;
  if (!isKnown() || executions(First) == 0)
    return std::nullopt;
  std::vector<unsigned> Own;
  for (unsigned Index : LoopIndex == NoIndex
                            ? Flow.orderOf(NoIndex)
                            : ArrayRef(Flow.loops()[LoopIndex].Blocks))
    if (Flow.block(Index).Loop == LoopIndex)
      llvm::append_range(Own, Flow.block(Index).instructions());
  Model::Vector Busy = {};
  for (unsigned Inst : Own)
    if (executions(Inst) > 0)
      for (auto [Sum, Bound, Part] :
           llvm::zip_equal(Busy, Timed->bounds().Cycles, Timed->partOf(Inst)))
        Sum += Bound * Part;
  Busy[Bottleneck::Latency] = Busy[Bottleneck::Barriers] = 0;
  const cost::Placement &On = Timed->placement();
  double Cycles = microseconds(Own) * Device.Megahertz;
  double Trips = executions(First) *
                 std::max(1.0, On.BlocksEach * On.WarpsPerBlock / Schedulers);
  return TripCost{limitOf(Own), Cycles / Trips,
                  Cycles > 0 ? std::min(1.0, *llvm::max_element(Busy) / Cycles)
                             : 0};
}

Bottleneck Estimate::limitOf(ArrayRef<unsigned> Instructions) const {
  std::array<double, BottleneckCount> Due = {};
  for (unsigned Inst : Instructions)
    if (isKnown() && executions(Inst) > 0)
      for (auto [Sum, Share, Part] :
           llvm::zip_equal(Due, Shares, Timed->partOf(Inst)))
        Sum += Share * Part;
  return Bottleneck(llvm::max_element(Due) - Due.begin());
}

SmallVector<StringRef, 3> Estimate::assumed() const {
  SmallVector<StringRef, 3> Open;
  if (launch().isAssumed())
    Open.push_back("block");
  if (launch().isGridAssumed())
    Open.push_back("grid");
  if (!Facts.execution().AssumedParameters.empty())
    Open.push_back("arguments");
  return Open;
}

double Estimate::executions(unsigned Inst) const {
  return Facts.execution().Counts[Inst];
}

double Estimate::microseconds(ArrayRef<unsigned> Instructions) const {
  std::vector<double> Part(Times.size());
  for (unsigned Inst : Instructions)
    Part[Inst] = 1;
  for (unsigned Routine : Facts.flow().routineOrder()) {
    double All = 0, Own = 0;
    for (unsigned Call : Facts.callSites(Routine)) {
      All += executions(Call);
      Own += executions(Call) * Part[Call];
    }
    const Subroutine &Code = Facts.kernel().Subroutines[Routine];
    for (unsigned Inst = Code.Begin; Own > 0 && Inst != Code.End; ++Inst)
      Part[Inst] = std::max(Part[Inst], Own / All);
  }
  return std::inner_product(Part.begin(), Part.end(), Times.begin(), 0.0);
}

double Estimate::microsecondsOfLoop(unsigned LoopIndex) const {
  return microseconds(Facts.flow().instructionsOf(LoopIndex));
}

double Estimate::residentWarps() const {
  return isKnown() ? Timed->placement().residentWarps() : 0;
}

/// Most findings of a long kernel touch too little of it to be worth timing
/// again.
bool Estimate::isNegligible(const WhatIf &Change) const {
  constexpr double NegligibleShare = 0.001;
  return !Change.Registers &&
         llvm::all_of(
             llvm::make_first_range(Change.Effects), [&](unsigned Inst) {
               return !Facts.instruction(Inst).isCall() &&
                      llvm::all_of(Timed->partOf(Inst), [&](double Part) {
                        return Part * double(Change.Effects.size()) <
                               NegligibleShare;
                      });
             });
}

double Estimate::gain(const WhatIf &Change) const {
  if (!isKnown() || isNegligible(Change))
    return 0;
  return 1 - Timed->microseconds(Change) / Microseconds;
}

static constexpr Estimate::Model::Scenario OtherLaunches[] = {
    {false, false}, {false, true}, {true, true}};

bool Estimate::mayBeat(const Estimate &Other, double Least) const {
  return isKnown() && Other.isKnown() &&
         llvm::any_of(OtherLaunches, [&](Model::Scenario In) {
           return Timed->cyclesIn(In, WhatIf()) <=
                  (1 - Least) * Other.Timed->cyclesIn(In, WhatIf());
         });
}

bool Estimate::mayGain(const WhatIf &Change, double Least) const {
  return isKnown() && llvm::any_of(OtherLaunches, [&](Model::Scenario In) {
           return Timed->cyclesIn(In, Change) <=
                  (1 - Least) * Timed->cyclesIn(In, WhatIf());
         });
}

double Estimate::gainOnSmallGrid(const WhatIf &Change) const {
  if (!isKnown())
    return 0;
  double Blocks =
      std::min<double>(Device.Multiprocessors, Timed->placement().Blocks);
  return 1 - Timed->microseconds(Change, Blocks) /
                 Timed->microseconds(WhatIf(), Blocks);
}
