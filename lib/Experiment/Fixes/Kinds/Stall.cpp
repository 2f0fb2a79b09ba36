// stall: whatever puts more loads in flight.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForStall(const Site &At) {
  if (At.Seen.Form == Subkind::NeedlessBarrier)
    return {};
  // Loads that wait for a store are free to overlap once it cannot alias.
  return {At.Seen.Form == Subkind::FewWarps ? Remedy() : restrictPointers(At),
          unrollMore(At)};
}

} // namespace gestell::fixes
