// fp64: who first computed in double precision.

#include "../Tracers.h"

namespace gestell {

TraceResult traceFp64(const TraceContext &T, const Observation &Seen) {
  auto IsDouble = [&](const Shape &S) {
    return T.type(S).contains("double") || T.type(S).contains("f64");
  };
  unsigned Inst = firstWith(T, Seen, IsDouble);
  if (std::optional<Suspect> Library =
          inLibrary(T, Inst == NoIndex ? Seen.Groups.front().front() : Inst))
    return unlessRunMoreOften(T, Seen, *Library);
  if (Inst == NoIndex)
    return blameSource(reason::UnwatchedDouble(), Confidence::Inferred);
  HistoryEntry Made = T.since(T.irNode(Inst), "is a double", IsDouble);
  if (T.isAsWritten(*Made.What))
    return unlessRunMoreOften(T, Seen, blameSource(reason::SourceIsDouble()));
  // A value that came from nothing may only have lost its ancestry.
  return blamePass(T, *Made.What, reason::Widened(),
                   T.shapesBefore(Made).empty() ? Confidence::Inferred
                                                : Confidence::Traced);
}

} // namespace gestell
