// atomic-loop: who made the compare-and-swap loop.

#include "../Tracers.h"

namespace gestell {

TraceResult traceAtomicLoop(const TraceContext &T, const Observation &Seen) {
  std::vector<unsigned> All = evidenceOf(Seen);
  auto Swap = llvm::find_if(
      All, [&](unsigned Inst) { return T.Facts.instruction(Inst).isAtomic(); });
  const PtxStatement *S = Swap == All.end() ? nullptr : T.statement(*Swap);
  if (S && !S->has("cas"))
    return blamePtxas(reason::PtxasAtomicLoop(S->Mnemonic));
  NodeId N = S ? T.irNode(*Swap) : 0;
  if (!N)
    return {};
  const Event &Made = *T.since(N, "compares and swaps", [&](const Shape &Was) {
                          StringRef Name = T.operation(Was);
                          return Name == "cmpxchg" || Name == "asm" ||
                                 Name.contains("cas") ||
                                 Name == "generic_atomic_rmw";
                        }).What;
  if (T.isAsWritten(Made) && T.Log.phase(Made) != Phase::Mlir)
    return blameSource(reason::SourceSwapLoop());
  return blamePass(T, Made, reason::ExpandedAtomic());
}

} // namespace gestell
