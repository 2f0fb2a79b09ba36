// Reads the ledger's word on each loop that stayed one.

#include "gestell/Correlate/RolledLoops.h"
#include "TraceContext.h"
#include "gestell/Wording/Reasons.h"

namespace gestell {

Message RolledLoop::reason() const {
  switch (Why) {
  case Reason::UnrollAsAsked:
    return Copies > 1 ? reason::UnrollCountGiven(Place, Copies)
                      : reason::UnrollForbidden(Place);
  case Reason::UnrollCostlyTrips:
    return reason::CostlyTripCount(Place);
  case Reason::UnrollUnknownTrips:
    return reason::UnknownTripCount(Place);
  case Reason::UnrollSeveralExits:
    return reason::SeveralExits(Place);
  case Reason::UnrollConvergent:
    return reason::ConvergentLoop(Place);
  case Reason::UnrollAtThreshold:
    return reason::PartialThreshold(Place, Copies != 1, Threshold);
  case Reason::UnrollAtMostCopies:
    return reason::MostCopies(Place, Copies);
  default:
    return reason::LoopNotUnrolled(Place);
  }
}

std::vector<RolledLoop> rolledLoopsOf(const KernelFacts &Facts,
                                      const Ledger &Log) {
  SmallVector<StringId, 2> Functions = functionsOf(Facts, Log);
  std::vector<RolledLoop> Found;
  for (const Decision &D : Log.unrolledLoops()) {
    if (!D.Where || !llvm::is_contained(Functions, D.Name))
      continue;
    const Place &P = Log.Places[D.Where];
    SourceLine Start{Log.string(P.File).str(), P.Line, P.Column};
    if (llvm::none_of(Found, [&](const RolledLoop &Other) {
          return std::tie(Other.Place.Line, Other.Place.Column,
                          Other.Place.File) ==
                 std::tie(Start.Line, Start.Column, Start.File);
        }))
      Found.push_back({std::move(Start), unsigned(D.Value), D.Why, D.Limit});
  }
  return Found;
}

std::optional<RolledLoop> rolledLoopOf(const KernelFacts &Facts,
                                       const Ledger &Log, unsigned LoopIndex) {
  std::vector<RolledLoop> All = rolledLoopsOf(Facts, Log);
  SmallVector<const Frame *, 4> Places;
  for (unsigned Latch : Facts.loops()[LoopIndex].Latches)
    if (ArrayRef<Frame> Frames =
            Facts.instruction(Facts.flow().block(Latch).last()).frames();
        !Frames.empty())
      Places.push_back(&Frames.front());
  if (const Frame *Statement = Facts.loopFacts(LoopIndex).Source)
    Places.push_back(Statement);
  // One line may hold two loops.
  for (bool ByColumn : {true, false})
    for (const Frame *Own : Places)
      for (const RolledLoop &L : llvm::reverse(All))
        if (L.Place.Line == Own->Line && L.Place.File == Own->File &&
            (!ByColumn || L.Place.Column == Own->Column))
          return L;
  return std::nullopt;
}

} // namespace gestell
