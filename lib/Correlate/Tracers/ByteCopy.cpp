// byte-copy: who made the bulk operation, and who lowered it to bytes.

#include "../Tracers.h"

namespace gestell {

/// \p Lowering turned the bulk operation \p Bulk into accesses of a byte.
static TraceResult traceBulk(const TraceContext &T, const Event &Lowering,
                             NodeId Bulk) {
  const Shape &Was = T.shapeBefore(Bulk, Lowering.Step);
  StringRef Name = T.operation(Was), Lowerer = T.Log.pass(Lowering);
  Suspect AsBytes =
      blamePass(T, Lowering, reason::BulkAsBytes(Name, Was.Align));
  HistoryEntry Formed = T.since(Bulk, "is a bulk operation",
                                [&](const Shape &S) { return T.isBulk(S); });
  const Event &E = *Formed.What;
  auto CameFrom = [&](function_ref<bool(const Shape &)> Holds) {
    return llvm::any_of(T.shapesBefore(Formed),
                        [&](const Shape *S) { return Holds(*S); });
  };
  auto BlameFormer = [&](Message Reason) {
    Suspect Former = blamePass(T, E, std::move(Reason));
    Former.Cause.Followers = {Lowerer.str()};
    return Former;
  };
  if (T.Log.phase(E) == Phase::Mlir && CameFrom([&](const Shape &S) {
        return T.Log.string(S.Opcode) == "memref.copy";
      }))
    return BlameFormer(reason::MadeUnalignedBulk(Name, Lowerer));
  if (T.isAsWritten(E) && Was.Align <= 1)
    return blameSource(reason::UnalignedBulk(Name, Lowerer));
  if (T.isAsWritten(E) || T.Log.phase(E) == Phase::Unwatched)
    return AsBytes;
  if (Was.Align == 1 && CameFrom([](const Shape &S) { return S.Bytes == 1; }))
    return blameSource(reason::SourceMovesBytes(1));
  TraceResult Found = BlameFormer(
      reason::MadeBulk(T.role(E) == PassRole::Required, Name, Lowerer));
  Found.Otherwise = AsBytes.Cause;
  return Found;
}

TraceResult traceByteCopy(const TraceContext &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  NodeId Access = T.irNode(Inst);
  if (!Access)
    return {};
  const Shape &Is = T.Log.shape(Access);
  if (T.isBulk(Is))
    return traceBulk(T, T.Log.birth(T.machineNode(Inst)), Access);
  if (Is.Bytes > 1)
    return traceNarrowAccess(T, Seen);
  HistoryEntry Narrowed =
      T.since(Access, "moves one byte",
              [&](const Shape &S) { return S.Bytes == 1 && !T.isBulk(S); });
  const Event &E = *Narrowed.What;
  for (NodeId Source : T.Log.sources(E))
    if (T.isBulk(T.shapeBefore(Source, E.Step)))
      return traceBulk(T, E, Source);
  if (T.isAsWritten(E))
    return blameSource(reason::SourceMovesBytes(std::max(Is.Align, 1U)));
  return blamePass(T, E, reason::SplitIntoBytes(),
                   T.shapesBefore(Narrowed).empty() ? Confidence::Inferred
                                                    : Confidence::Traced);
}

} // namespace gestell
