// missed-idiom: whether LLVM knows the idiom and left it, or the source has a
// form of its own.

#include "../Tracers.h"

namespace gestell {

TraceResult traceMissedIdiom(const TraceContext &T, const Observation &Seen) {
  if (!T.isWatched())
    return {};
  ArrayRef<unsigned> Code = Seen.Groups.front();
  auto Has = [&](StringRef Operation) {
    return llvm::any_of(Code, [&](unsigned Inst) {
      return T.operation(T.irNode(Inst)) == Operation;
    });
  };
  // The loop that clears the lowest bit is the one that needs no shift.
  if (Seen.Form == Subkind::CountsOnes &&
      T.Facts.instruction(Code.front()).isBranch() && !Has("lshr") &&
      !Has("shl") && !Has("ashr"))
    return blameMissed(T, "loop-idiom", reason::NoFastPopcount());
  return blameSource(reason::SourceGoesBitByBit(), Confidence::Inferred);
}

} // namespace gestell
