// Reads the unrollers' remarks from a ledger, and compares two compiles.

#include "Unrolling.h"

namespace gestell::search {

Unrolling::Unrolling(const Ledger *Log) {
  if (!Log)
    return;
  // Of a loop that was inlined several times, the copy that was unrolled least
  // is the one that a pragma would change.
  for (const Decision &D : Log->unrolledLoops()) {
    if (D.Why != Reason::LoopUnrolledInFull &&
        D.Why != Reason::LoopUnrolledInPart)
      continue;
    const Place &At = Log->Places[D.Where];
    unsigned Made = D.Why == Reason::LoopUnrolledInFull ? InFull : D.Value;
    unsigned &Least =
        Copies
            .try_emplace({Log->string(At.File).str(), At.Line, At.Column}, Made)
            .first->second;
    Least = std::min(Least, Made);
  }
}

unsigned Unrolling::copiesOf(const SourceLine &Loop) const {
  auto Known = Copies.find(keyOf(Loop));
  return Known == Copies.end() ? 1 : Known->second;
}

std::vector<Override> Unrolling::changesTo(const Unrolling &Other) const {
  std::map<LoopKey, unsigned> Either = Copies;
  Either.insert(Other.Copies.begin(), Other.Copies.end());
  std::vector<Override> Changes;
  for (const auto &[File, Line, Column] : llvm::make_first_range(Either))
    if (SourceLine Loop{File, Line, Column};
        copiesOf(Loop) != Other.copiesOf(Loop))
      Changes.push_back(unrollChange(Loop, Other.copiesOf(Loop)));
  return Changes;
}

Override unrollChange(const SourceLine &Loop, unsigned Copies) {
  assert(Copies && "a loop has at least one copy of its body");
  if (Copies == Unrolling::InFull)
    return {&change::UnrollInFull, "", 0, Loop};
  return {&change::UnrollBy, "", Copies, Loop};
}

unsigned copiesIn(const Override &C) {
  assert(unrollsOneLoop(C) && "not a change of one loop");
  return C.is(change::UnrollInFull) ? Unrolling::InFull : C.Count;
}

} // namespace gestell::search
