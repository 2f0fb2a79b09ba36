// stall: who put the loads where nothing hides their wait.

#include "../Tracers.h"
#include "gestell/Correlate/RolledLoops.h"

namespace gestell {

/// The source's reason for each form of stall.
static Message reasonForStall(Subkind Form) {
  switch (Form) {
  case Subkind::DependentLoads:
    return reason::DependentLoads();
  case Subkind::LoadsBehindStores:
    return reason::PointersMayOverlap();
  case Subkind::LoadsBehindBranches:
    return reason::BranchesBetweenLoads();
  case Subkind::LoneLoad:
    return reason::LoneLoad();
  case Subkind::NeedlessBarrier:
    return reason::SourceBarrier();
  default:
    return reason::FewWarps();
  }
}

/// A load before the loop and one at the end of each trip meet in a phi. A pass
/// that makes them one load of a phi puts it at the top of the trip.
static const Event *undoingOfPrefetch(const TraceContext &T, NodeId Load) {
  for (HistoryEntry Entry : T.Log.history(Load)) {
    const Event &E = *Entry.What;
    SmallVector<const Shape *> Before = T.shapesBefore(Entry);
    auto Count = [&](StringRef Operation) {
      return llvm::count_if(
          Before, [&](const Shape *S) { return T.operation(*S) == Operation; });
    };
    if (E.What == Verb::Create && !T.isAsWritten(E) &&
        T.operation(T.Log.shape(E)) == "load" && Count("phi") && Count("load"))
      return &E;
  }
  return nullptr;
}

static std::optional<Suspect> authorOfWait(const TraceContext &T,
                                           unsigned Inst) {
  NodeId Load = T.irNode(Inst);
  if (const Event *Made = T.addedEffect(Load))
    return blamePass(T, *Made, reason::MadeChainLoad());
  if (const Event *Merged = undoingOfPrefetch(T, Load)) {
    Suspect Merger = blamePass(T, *Merged, reason::UndidPrefetch());
    Merger.Proves = Effect::WaitsLess;
    return Merger.advising(advice::PinPrefetch());
  }
  if (const Event *Moved =
          T.movement(T.machineNode(Inst), {Detail::Later, Detail::IntoLoop}))
    return blamePass(T, *Moved, reason::SankLoad(), Confidence::Inferred);
  return std::nullopt;
}

/// Who kept the loop from being unrolled further.
static TraceResult authorOfRolledLoop(const TraceContext &T,
                                      const Observation &Seen) {
  std::optional<RolledLoop> Loop =
      rolledLoopOf(T.Facts, T.Log, *Seen.Found.Loop);
  if (!Loop)
    return {};
  if (Loop->Why == Reason::UnrollAsAsked)
    return blameSource(Loop->reason());
  // More copies would each keep their test, with their loads behind it.
  if (Loop->Why == Reason::UnrollUnknownTrips)
    return blameSource(reason::UncountableLoop(Loop->Place),
                       Confidence::Inferred)
        .advising(advice::CountableLoop());
  Suspect Unroller = blameMissed(T, "loop-unroll", Loop->reason());
  if (Unroller.Cause.Where == Stage::Llvm)
    Unroller.Test =
        Loop->unrollBy(unsigned(Seen.Found.Metrics.at("better_copies")));
  return Unroller;
}

TraceResult traceStall(const TraceContext &T, const Observation &Seen) {
  if (Seen.Form == Subkind::FewInFlight) {
    for (unsigned Inst : Seen.Groups.front())
      if (std::optional<Suspect> Author = authorOfWait(T, Inst);
          Author && Author->Cause.Sure == Confidence::Traced)
        return *Author;
    return authorOfRolledLoop(T, Seen);
  }
  if (Seen.Form == Subkind::LoadsBehindStores)
    if (std::optional<Suspect> Lost = lostRestrict(T, evidenceOf(Seen)))
      return *Lost;
  Suspect Source = blameSource(reasonForStall(Seen.Form), Confidence::Inferred);
  TraceResult Found = Source;
  Found.Otherwise = Source.Cause;
  if (Seen.Form == Subkind::NeedlessBarrier)
    return Found;
  for (unsigned Inst : Seen.Groups.front())
    if (std::optional<Suspect> Author = authorOfWait(T, Inst)) {
      bool Leads = Author->Cause.Sure == Confidence::Traced;
      Found.Suspects.insert(
          Leads ? Found.Suspects.begin() : Found.Suspects.end(), *Author);
      break;
    }
  return Found;
}

} // namespace gestell
