// slow-lowering: the edits that make the changes of the faster variant.

#include "../Remedies.h"

namespace gestell::fixes {

static Remedy remedyFor(const Site &At, const Override &C) {
  if (C.is(change::UnrollBy) || C.is(change::UnrollInFull))
    return unrollBy(At, C.Place, C.Count);
  if (C.is(change::PtxasFlag) && C.Count)
    return allowRegisters(At, C.Count);
  return {};
}

/// One remedy, which is empty unless every change has an edit.
std::vector<Remedy> remediesForSlowLowering(const Site &At) {
  const Variant &Faster = At.Subject.conclusion().Faster;
  std::optional<Remedy> All;
  if (Faster.has(change::Inline))
    All = forceInlining(At);
  for (const Override &C : Faster.changes())
    if (!C.is(change::Inline))
      All = All ? All->with(remedyFor(At, C)) : remedyFor(At, C);
  return {All.value_or(Remedy())};
}

} // namespace gestell::fixes
