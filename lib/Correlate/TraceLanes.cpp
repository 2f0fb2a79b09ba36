// uncoalesced and bank-conflict: whose index it is, or who left gaps between
// the lanes.

#include "Tracers.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {
namespace {

constexpr unsigned WidestAccess = 16;

/// Where the source copies the struct that \p Access is a field of, or 0.
PlaceId wholeOf(const Trail &T, NodeId Access) {
  for (HistoryEntry Entry : T.Book.history(Access))
    if (Entry.What->What == Verb::Create &&
        T.role(*Entry.What) == PassRole::Promoter)
      return T.Book.Nodes[Entry.Node].Where;
  return 0;
}

/// The pass that took away the fields that fill the gaps between the lanes.
std::optional<Suspect> partedFromFields(const Trail &T, unsigned Inst) {
  const AccessPattern *Lanes = T.Facts.lanes().access(Inst);
  uint64_t Stride = Lanes ? Lanes->usualStride() : 0;
  PlaceId Whole = wholeOf(T, T.irNode(Inst));
  if (!Whole || Stride <= T.Facts.instruction(Inst).accessBytes() ||
      Stride > WidestAccess)
    return std::nullopt;
  const Event *Moved = nullptr, *Erased = nullptr;
  bool Aligned = false;
  for (const Instruction &I : T.Facts.instructions()) {
    if (!I.accessesMemory() || wholeOf(T, T.irNode(I.index())) != Whole)
      continue;
    for (HistoryEntry Entry : T.Book.history(T.machineNode(I.index()))) {
      const Event &E = *Entry.What;
      Aligned |= T.Book.shape(E).Align >= Stride;
      if (E.How == Detail::Later)
        Moved = &E;
      else if (E.How == Detail::NeighbourErased && !T.isSources(E))
        Erased = &E;
    }
  }
  if (!Aligned || (!Moved && !Erased))
    return std::nullopt;
  return Moved ? blamePass(T, *Moved,
                           "moved some fields of one wide access under a "
                           "condition, which leaves gaps between the lanes")
               : blamePass(T, *Erased,
                           "erased a field of one wide access, which leaves "
                           "gaps between the lanes",
                           Confidence::Inferred);
}

/// The lanes' addresses are the source's, unless a pass changed the width.
Suspicion traceLanePattern(const Trail &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  NodeId Access = T.irNode(Inst);
  if (!Access)
    return traceUnwatched(T, Seen);
  const Shape &Is = T.Book.shape(Access);
  unsigned Bytes = T.Facts.instruction(Inst).accessBytes();

  if (Is.Bytes > Bytes && Is.Bytes <= WidestAccess && Is.Align >= Is.Bytes)
    return only(blamePass(
        T, T.Book.birth(T.machineNode(Inst)),
        text("split a {0}-byte access into {1}-byte ones, each with gaps "
             "between its lanes",
             Is.Bytes, Bytes),
        Confidence::Inferred));
  if (std::optional<Suspect> Parter = partedFromFields(T, Inst))
    return only(*Parter);
  if (T.Book.phase(*T.Book.history(Access).front().What) == Phase::Unwatched)
    return traceUnwatched(T, Seen);
  return only(blameSource("the source's index gives the lanes these addresses, "
                          "and no pass may change them"));
}

} // namespace

Suspicion traceUncoalesced(const Trail &T, const Observation &Seen) {
  return traceLanePattern(T, Seen);
}

Suspicion traceBankConflict(const Trail &T, const Observation &Seen) {
  return traceLanePattern(T, Seen);
}

} // namespace gestell
