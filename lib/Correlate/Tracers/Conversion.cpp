// conversion: who asked for the conversion.

#include "../Tracers.h"

namespace gestell {

TraceResult traceConversion(const TraceContext &T, const Observation &Seen) {
  auto Converts = [&](const Shape &S) {
    StringRef Name = T.operation(S);
    return Name.contains("itofp") || Name.contains("fpto");
  };
  unsigned Inst = firstWith(T, Seen, Converts);
  if (Inst == NoIndex)
    return {};
  const Event &Made = *T.since(T.irNode(Inst), "converts", Converts).What;
  if (!T.isAsWritten(Made))
    return blamePass(T, Made, reason::MadeConversion());
  return blameSource(reason::SourceConverts());
}

} // namespace gestell
