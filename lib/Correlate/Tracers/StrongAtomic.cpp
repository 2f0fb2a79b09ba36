// strong-atomic: who chose the order of the atomic operation.

#include "../Tracers.h"
#include "llvm/Support/Path.h"

namespace gestell {

TraceResult traceStrongAtomic(const TraceContext &T, const Observation &Seen) {
  unsigned Atomic = Seen.Groups.front().front();
  if (llvm::any_of(T.Facts.instruction(Atomic).frames(), [](const Frame &F) {
        return llvm::sys::path::filename(F.File).starts_with("__clang_cuda_");
      }))
    return blameFrontEnd(reason::HeaderOrdersSwap())
        .advising(advice::ScopedSwap());
  NodeId N = T.irNode(Atomic);
  if (!N)
    return {};
  const Event &Made =
      *T.since(N, "is atomic", [&](const Shape &S) {
          StringRef Name = T.operation(S);
          return Name == "cmpxchg" || Name == "asm" || Name.contains("atomic");
        }).What;
  if (T.isAsWritten(Made))
    return blameSource(reason::DefaultOrder());
  return blamePass(T, Made, reason::MadeAtomic(), Confidence::Inferred);
}

} // namespace gestell
