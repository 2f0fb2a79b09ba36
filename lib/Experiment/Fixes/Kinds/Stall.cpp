// stall: whatever puts more loads in flight.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForStall(const Site &At) {
  if (At.Seen.Form == Subkind::NeedlessBarrier)
    return {};
  if (At.Seen.Form == Subkind::FewInFlight) {
    Remedy Unrolled = unrollMore(At), Counted = signStep(At).with(Unrolled);
    if (Counted &&
        At.Subject.conclusion().Cause.isFor(reason::UncountableLoop)) {
      Counted.Shows = {reason::StepMayWrap()};
      return {Counted};
    }
    return {Unrolled, Counted};
  }
  if (At.Seen.Form == Subkind::LoadsBehindBranches)
    return {continueForBreak(At), signStep(At)};
  if (At.Seen.Form == Subkind::LoadsBehindStores)
    return freeLoads(At);
  // Loads that wait for a store are free to overlap once it cannot alias.
  return {At.Seen.Form == Subkind::FewWarps ? Remedy() : restrictPointers(At),
          unrollMore(At)};
}

} // namespace gestell::fixes
