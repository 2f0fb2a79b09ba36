// divergence: whose branch it is, and whether a pass copied code into its
// sides.

#include "../Tracers.h"

namespace gestell {

TraceResult traceDivergence(const TraceContext &T, const Observation &Seen) {
  ArrayRef<unsigned> Group = Seen.Groups.front();
  bool Duplicated = Seen.Form == Subkind::DuplicatedCode;
  NodeId Branch = T.irNode(Group.front());
  if (!Branch)
    return Duplicated
               ? TraceResult()
               : blameSource(reason::ConditionDiffers(), Confidence::Inferred);
  TraceResult Found;
  // One side of a copy is the original, so at most half are clones. Where the
  // check saw the same lines on both sides, fewer are proof enough.
  double LeastCopied = Duplicated ? 0.1 : 0.3;
  if (const Event *Copied = commonEvent(
          T, Group.drop_front(), LeastCopied, [&](HistoryEntry Entry) {
            const Event &E = *Entry.What;
            // Unrolling and rotating copy a branch together with both its
            // sides.
            return E.What == Verb::Clone && !T.isAsWritten(E) &&
                   !unrolls(T.Log.pass(E)) && T.Log.pass(E) != "loop-rotate";
          }))
    Found.Suspects.push_back(blamePass(T, *Copied, reason::DuplicatedCode()));
  HistoryEntry Made = T.firstOfItsKind(Branch);
  if (!T.isAsWritten(*Made.What) &&
      llvm::any_of(T.shapesBefore(Made), [&](const Shape *Was) {
        return T.operation(*Was) == "select";
      }))
    Found.Suspects.push_back(blamePass(T, *Made.What, reason::SelectToBranch(),
                                       Confidence::Inferred));
  Found.Suspects.push_back(blameSource(reason::SourceBranches(),
                                       T.isAsWritten(*Made.What) && !Duplicated
                                           ? Confidence::Traced
                                           : Confidence::Inferred));
  Found.Otherwise = Found.Suspects.back().Cause;
  return Found;
}

} // namespace gestell
