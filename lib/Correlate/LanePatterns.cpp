// Whose index gives the lanes their addresses, or who left gaps between them.

#include "Tracers.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {
namespace {

/// Where the source copies the struct that \p Access is a field of, or 0.
PlaceId wholeOf(const TraceContext &T, NodeId Access) {
  for (HistoryEntry Entry : T.Log.history(Access))
    if (Entry.What->What == Verb::Create &&
        T.Log.Steps[Entry.What->Step].Unwraps)
      return T.Log.Nodes[Entry.Node].Where;
  return 0;
}

/// The pass that took away the fields that fill the gaps between the lanes.
std::optional<Suspect> partedFromFields(const TraceContext &T, unsigned Inst) {
  const AccessPattern *Lanes = T.Facts.lanes().access(Inst);
  uint64_t Stride = Lanes ? Lanes->usualStride() : 0;
  PlaceId Whole = wholeOf(T, T.irNode(Inst));
  if (!Whole || Stride <= T.Facts.instruction(Inst).accessBytes() ||
      Stride > WidestAccessBytes)
    return std::nullopt;
  const Event *Moved = nullptr, *Erased = nullptr;
  bool Aligned = false;
  for (const Instruction &I : T.Facts.instructions()) {
    if (!I.accessesMemory() || wholeOf(T, T.irNode(I.index())) != Whole)
      continue;
    for (HistoryEntry Entry : T.Log.history(T.machineNode(I.index()))) {
      const Event &E = *Entry.What;
      Aligned |= T.Log.shape(E).Align >= Stride;
      if (E.How == Detail::Later)
        Moved = &E;
      else if (E.How == Detail::NeighbourErased && !T.isAsWritten(E))
        Erased = &E;
    }
  }
  if (!Aligned || (!Moved && !Erased))
    return std::nullopt;
  return Moved ? blamePass(T, *Moved, reason::MovedFields())
                     .advising(advice::LoadBeforeCondition())
               : blamePass(T, *Erased, reason::ErasedField(),
                           Confidence::Inferred);
}

/// The pass that cut the access out of one that was as wide as its stride.
std::optional<Suspect> cutFromWide(const TraceContext &T, unsigned Inst) {
  const AccessPattern *Lanes = T.Facts.lanes().access(Inst);
  unsigned Bytes = T.Facts.instruction(Inst).accessBytes();
  HistoryEntry Cut =
      T.since(T.irNode(Inst), "is this narrow",
              [&](const Shape &S) { return S.Bytes && S.Bytes <= Bytes; });
  if (!Lanes || T.isAsWritten(*Cut.What))
    return std::nullopt;
  for (const Shape *Was : T.shapesBefore(Cut))
    if (Was->Bytes == Lanes->usualStride() && Was->Bytes <= WidestAccessBytes &&
        Was->Align >= Was->Bytes)
      return blamePass(T, *Cut.What,
                       reason::SplitLeavesGaps(Was->Bytes, Bytes));
  return std::nullopt;
}

} // namespace

TraceResult traceLanePattern(const TraceContext &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  unsigned Bytes = T.Facts.instruction(Inst).accessBytes();
  const PtxStatement *S = T.statement(Inst);
  const AccessPattern *Lanes = T.Facts.lanes().access(Inst);
  if (S && Lanes && S->accessBytes() > Bytes &&
      S->accessBytes() >= Lanes->usualStride())
    return blamePtxas(reason::PtxasSplitLeavesGaps(S->accessBytes(), Bytes));
  NodeId Access = T.irNode(Inst);
  if (!Access ||
      T.Log.phase(*T.Log.history(Access).front().What) == Phase::Unwatched)
    return blameSource(reason::UnwatchedIndex(), Confidence::Inferred);
  if (const Event *Made = T.addedEffect(Access))
    return blamePass(T, *Made, reason::MadeAccess());
  if (const Shape &Is = T.Log.shape(Access);
      Is.Bytes > Bytes && Is.Bytes <= WidestAccessBytes && Is.Align >= Is.Bytes)
    return blamePass(T, T.Log.birth(T.machineNode(Inst)),
                     reason::SplitLeavesGaps(Is.Bytes, Bytes),
                     Confidence::Inferred);
  // The ledger cannot tell a rewritten index from another index. Replays can.
  Suspect Source = blameSource(reason::SourceIndex(), Confidence::Inferred);
  std::optional<Suspect> Pass = partedFromFields(T, Inst);
  TraceResult Found = (Pass ? Pass : cutFromWide(T, Inst)).value_or(Source);
  Found.Otherwise = Source.Cause;
  return Found;
}

} // namespace gestell
