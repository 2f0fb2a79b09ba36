// local-memory: whatever lets the object be promoted.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForLocalMemory(const Site &At) {
  Remedy Unrolled = unrollInFull(At), Inlined = forceInlining(At);
  Remedy Constant = keepParametersConstant(At);
  if (Remedy Both = Unrolled.with(Inlined); Both && At.wasWatched())
    return {Constant, Both};
  return {Constant, Unrolled, Inlined};
}

} // namespace gestell::fixes
