// register-pressure: registers are what limits occupancy. That is often a good
// trade, so it warns only where warps are few, the main loop waits, and many of
// the registers do nothing for that loop.

#include "Checks.h"
#include "Dataflow.h"

namespace gestell {

namespace {

/// What the registers that are live all through a loop do in it.
struct Roles {
  unsigned Accumulators = 0; ///< The loop updates them.
  /// It never reads them, or they are indices that it could compute again.
  unsigned Avoidable = 0;
};

Roles rolesIn(const KernelFacts &Facts, unsigned Loop) {
  const ControlFlow &Flow = Facts.flow();
  RegSet Read(Reg::IdLimit);
  RegSet Written(Reg::IdLimit);
  for (unsigned Index : Flow.instructionsOf(Loop)) {
    for (Reg R : Facts.liveness().uses(Index))
      Read.set(R.id());
    for (Reg R : Facts.liveness().defs(Index))
      Written.set(R.id());
  }
  Roles Found;
  for (const LiveRegister &Live :
       Facts.liveRegisters(Flow.block(Facts.loops()[Loop].Header).Begin)) {
    bool IsIndex = llvm::all_of(Live.Definitions, [&](unsigned Index) {
      return Facts.instruction(Index).category() == Category::Integer;
    });
    if (Written[Live.Register.id()])
      Found.Accumulators += !IsIndex;
    else
      Found.Avoidable += IsIndex || !Read[Live.Register.id()];
  }
  return Found;
}

/// For each register that is live at \p Peak, the instruction that sets it most
/// often. Those of the line that holds most come first.
Occurrences holdersAt(const KernelFacts &Facts, unsigned Peak) {
  Occurrences All;
  for (const LiveRegister &Live : Facts.liveRegisters(Peak)) {
    auto Rank = [&](unsigned Index) {
      return std::pair(bool(placeOf(Facts, Index)), Facts.weight(Index));
    };
    if (!Live.Definitions.empty())
      All.push_back(
          {*llvm::max_element(Live.Definitions, [&](unsigned A, unsigned B) {
            return Rank(A) < Rank(B);
          })});
  }
  Occurrences Lines;
  for (const Occurrences &Cause : foldByPlace(Facts, std::move(All)))
    if (placeOf(Facts, Cause.front().front()))
      Lines.emplace_back(Cause.size(), Cause.front().front());
  llvm::stable_sort(Lines, [](const Group &A, const Group &B) {
    return A.size() > B.size();
  });
  return Lines;
}

/// Whether the author chose the number of registers, or of resident blocks.
bool isChosen(const KernelFacts &Facts) {
  constexpr unsigned NoCap = 255;
  const Kernel &K = Facts.kernel();
  if (K.MaxRegisters.value_or(NoCap) < NoCap)
    return true;
  const PtxFunction *Function = Facts.ptxFunction();
  return Function ? Function->MinBlocks.has_value()
                  : K.MaxThreads || K.RequiredThreads;
}

} // namespace

void checkRegisterPressure(const KernelFacts &Facts,
                           std::vector<Observation> &Out) {
  constexpr unsigned MaxPercentToNote = 70;
  constexpr unsigned MaxPercentToWarn = 34;
  constexpr unsigned MaxHolders = 3;
  const std::optional<Occupancy> &Fit = Facts.occupancy();
  unsigned Peak = Facts.liveness().peak();
  if (!Fit || Facts.kernel().IsCallee || Fit->Limit != Limiter::Registers ||
      !Fit->RegistersToShed || Fit->percent() > MaxPercentToNote ||
      Peak == NoIndex)
    return;
  unsigned Hottest = Facts.hottestLoop();
  unsigned Outermost = Hottest;
  while (Outermost != NoIndex && Facts.loops()[Outermost].Parent != NoIndex)
    Outermost = Facts.loops()[Outermost].Parent;
  Roles Held = Outermost == NoIndex ? Roles() : rolesIn(Facts, Outermost);
  unsigned Registers = Fit->Demand.Registers;

  Observation Seen = observe(Facts, Kind::RegisterPressure, {{Peak}});
  Finding &Found = Seen.Found;
  std::vector<Message> Holding;
  Occurrences Holders = holdersAt(Facts, Peak);
  for (auto [Position, Line] :
       llvm::enumerate(ArrayRef(Holders).take_front(MaxHolders))) {
    SourceLine Place = placeOf(Facts, Line.front());
    Holding.push_back(finding::LineHolds(Place.Line, Line.size()));
    (Position ? Found.AlsoAt.emplace_back() : Found.Source) = std::move(Place);
  }
  bool Accumulates = 3 * Held.Accumulators >= Registers;
  Found.Message = render(finding::LimitOccupancy(
      Registers, Fit->percent(), *Fit->RegistersToShed,
      100 * Fit->WarpsIfShed / Fit->MaxWarps,
      Holding.empty() ? Message() : finding::AtPeak(Holding),
      Accumulates ? finding::Accumulators(Held.Accumulators) : Message()));
  Found.Metrics = {{"registers", Registers},
                   {"registers_to_shed", *Fit->RegistersToShed},
                   {"occupancy_percent", Fit->percent()},
                   {"live_at_peak", Facts.liveness().count(Peak)}};
  Seen.Advice = {Accumulates ? advice::FewerAccumulators()
                             : advice::ComputeAtUse()};
  // Tighter bounds would leave the block too few registers for its setmaxnreg.
  if (!Accumulates && !Facts.movesRegisters())
    Seen.Advice.push_back(
        advice::CapRegisters(Fit->Demand.Threads, Fit->Blocks + 1));

  bool Wasted = !Accumulates && 2 * Held.Avoidable >= Registers &&
                Held.Avoidable >= *Fit->RegistersToShed;
  grade(Facts, Seen,
        evidence(false, Wasted && Fit->percent() <= MaxPercentToWarn &&
                            !isChosen(Facts) && Hottest != NoIndex &&
                            estimateOf(Facts).limitOfLoop(Hottest) ==
                                Bottleneck::Latency),
        WhatIf().registers(Registers - std::max(*Fit->RegistersToShed,
                                                Wasted ? Held.Avoidable : 0)));
  Out.push_back(std::move(Seen));
}

} // namespace gestell
