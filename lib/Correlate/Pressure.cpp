// Decides who is to blame for a shortage of registers: a pass, the source or
// ptxas. LiveRanges.h explains how the live values are shared out.

#include "LiveRanges.h"

namespace gestell {
namespace {

constexpr size_t MostSuspects = 4;
/// A pass is worth a replay if it keeps this part of what must go, and is a
/// sure culprit only if it keeps this part of all that is live.
constexpr double LeastPart = 0.25;
/// Estimates that are closer than this factor cannot be told apart: ptxas may
/// order a block so that it needs that much less than the PTX does.
constexpr double ClearLead = 1.25;
/// The source's values fit if they are at most this far over the room.
constexpr double FitMargin = 1.1;
/// With less of the room than this, the source is not to blame by default.
constexpr double LeastOfSource = 0.5;

Message reasonForStretch(const TraceContext &T, const PassShare &S) {
  const LiveSet &Set = S.Largest;
  SourceLine Loop = T.place(Set.Latest->Loop);
  switch (S.How) {
  case Stretch::Hoisted:
    return reason::Hoisted(Set.Values, Set.Lines, Loop);
  case Stretch::ComputedEarly:
    return reason::ComputedEarly(Set.Values, Set.Lines);
  case Stretch::LoadedEarly:
    return reason::LoadedEarly(Set.Values, Set.Lines);
  case Stretch::UsesDelayed:
    return reason::UsesDelayed(Set.Values, Set.Lines);
  case Stretch::Reused:
    return reason::KeptForReuse(Set.Values, Set.Lines);
  case Stretch::Carried:
    return reason::CarriedRoundLoop(Set.Values, Set.Lines, Loop);
  case Stretch::Made:
    return reason::MadeLiveValues(Set.Values, Set.Lines);
  case Stretch::UsesGathered:
    return reason::UsesGathered(Set.Values, Set.Lines);
  case Stretch::Unrolled:
    return reason::UnrolledCopiesLive(Set.Values, Set.Lines, Loop);
  }
  llvm_unreachable("every stretch has a reason");
}

Message limitOf(const TraceContext &T, const Observation &Seen,
                const Demand &Asked) {
  if (Asked.Limiter != NoIndex)
    return reason::SetMaxRegisters(lineOfInstruction(T, Asked.Limiter),
                                   Asked.Limit, Asked.Peak.Registers);
  if (Seen.Found.What != Kind::Spill)
    return reason::PeakPressure(Asked.Peak.Registers);
  const PtxFunction *Kernel = T.Facts.ptxFunction();
  return reason::PeakOverLimit(
      Asked.Peak.Registers,
      Kernel && (Kernel->MaxThreads || Kernel->RequiredThreads), Asked.Limit);
}

bool stretches(const TraceContext &T, const PassShare &S) {
  return S.How != Stretch::Unrolled ||
         T.Log.phase(*S.Largest.Latest) == Phase::Mlir;
}

/// The passes that keep enough live to be worth a replay, the likeliest first.
TraceResult suspectPasses(const TraceContext &T, const LiveRangeShares &Shares,
                          const Demand &Asked) {
  TraceResult Found;
  for (const PassShare &S : Shares.Passes) {
    const Event &E = *S.Largest.Latest;
    if (T.Log.phase(E) != Phase::Mlir && S.How == Stretch::Unrolled)
      Found.Copiers.push_back(T.Log.pass(E).str());
    else if (T.Log.phase(E) != Phase::Mlir)
      Found.Authors.push_back(
          blamePass(T, E, reason::ChangedAndNeeded(), Confidence::Inferred));
    if (S.How == Stretch::Unrolled && T.place(E.Loop))
      Found.Obstacles.push_back(
          {Obstacle::Type::UnrolledLoop, T.place(E.Loop)});
    // A loop that is unrolled in full has no other form worth having: it is a
    // suspect only if no pass stretched its copies.
    if (S.How == Stretch::Unrolled && T.Log.pass(E) == "loop-unroll-full" &&
        !Found.Suspects.empty())
      continue;
    if (S.Registers >= LeastPart * Asked.Excess &&
        Found.Suspects.size() < MostSuspects)
      Found.Suspects.push_back(
          blamePass(T, E, reasonForStretch(T, S), Confidence::Inferred));
  }
  return Found;
}

TraceResult traceLiveRanges(const TraceContext &T, const Observation &Seen,
                            const Demand &Asked) {
  LiveRangeShares Shares = shareLiveRanges(T, Asked);
  Message Limit = limitOf(T, Seen, Asked), Spilled = spilledValues(T, Seen);
  TraceResult Found = suspectPasses(T, Shares, Asked).also(Limit).also(Spilled);
  std::optional<Suspect> Ptxas = ptxasPressure(T, Seen, Asked);

  ArrayRef<PassShare> Ranked = Shares.Passes;
  bool SourceSuffices = Shares.Untouched >= ClearLead * Asked.Room;
  bool PassSuffices = !Found.Suspects.empty() && stretches(T, Ranked[0]) &&
                      Ranked[0].Registers >= Asked.Excess &&
                      Ranked[0].Registers >= LeastPart * Asked.Peak.Registers &&
                      Shares.OfSource.Registers <= FitMargin * Asked.Room &&
                      !(Ptxas && Ptxas->Cause.Sure == Confidence::Traced);
  if (PassSuffices && !SourceSuffices &&
      (Ranked.size() == 1 || !stretches(T, Ranked[1]) ||
       Ranked[0].Registers >= ClearLead * Ranked[1].Registers))
    Found.Suspects[0].Cause.Sure = Confidence::Traced;

  if (Ptxas) {
    std::vector<Suspect> Tests = withPtxasTests(Ptxas->also(Spilled));
    Found.Suspects.insert(PassSuffices ? Found.Suspects.end()
                                       : Found.Suspects.begin(),
                          Tests.begin(), Tests.end());
    Found.Otherwise = Tests.front().Cause;
    return Found;
  }
  Suspect Source =
      blameSource(reason::SourceKeepsLive(Shares.OfSource.Values,
                                          Shares.OfSource.Lines),
                  SourceSuffices ? Confidence::Traced : Confidence::Inferred)
          .also(Limit)
          .also(Spilled);
  // A limit that the source sets for a part of the kernel is the first thing to
  // know.
  if (Asked.Limiter != NoIndex)
    std::swap(Source.Cause.Reasons[0], Source.Cause.Reasons[1]);
  bool SourceIsLarge = Shares.OfSource.Registers >= LeastOfSource * Asked.Room;
  if (SourceIsLarge)
    Found.Otherwise = Source.Cause;
  if (!PassSuffices)
    Found.Suspects.insert(
        Found.Suspects.begin(),
        SourceIsLarge
            ? Source
            : blameNobody(reason::SeveralPasses()).also(Limit).also(Spilled));
  return Found;
}

/// With no ledger, only ptxas's part can be told.
TraceResult traceWithoutLedger(const TraceContext &T, const Observation &Seen,
                               const Demand &Asked) {
  TraceResult Found;
  if (std::optional<Suspect> Ptxas = ptxasPressure(T, Seen, Asked))
    Found.Suspects = withPtxasTests(*Ptxas);
  else if (Asked.Limiter != NoIndex)
    Found = blameSource(limitOf(T, Seen, Asked), Confidence::Inferred);
  else
    Found = blameNobody(reason::UnwatchedPressure(Asked.Peak.Registers))
                .also(spilledValues(T, Seen));
  Found.Otherwise = Found.Suspects.front().Cause;
  return Found;
}

} // namespace

TraceResult tracePressure(const TraceContext &T, const Observation &Seen) {
  Demand Asked = demandOf(T, Seen);
  if (!Asked.Flow || Asked.Peak.Statement == NoIndex)
    return {};
  TraceResult Found = T.isWatched() ? traceLiveRanges(T, Seen, Asked)
                                    : traceWithoutLedger(T, Seen, Asked);
  if (Asked.Limiter == NoIndex)
    return Found;
  // setmaxnreg takes multiples of 8, and ptxas needs a few registers of its
  // own.
  constexpr unsigned Granule = 8;
  SourceLine Place = lineOfInstruction(T, Asked.Limiter);
  Message Raise = advice::RaiseSetMaxRegisters(
      Place,
      llvm::alignTo(std::max(Asked.Peak.Registers, Asked.Limit) + Granule,
                    Granule));
  Found.Obstacles = {{Obstacle::Type::RegisterLimit, Place}};
  Found.Otherwise.Advice = {Raise};
  for (Suspect &S : Found.Suspects)
    S.Cause.Advice = {Raise};
  return Found;
}

} // namespace gestell
