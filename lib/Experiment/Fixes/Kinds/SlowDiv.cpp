// slow-div: no unrolling where that made the division, and all of it where that
// makes the divisor a constant; or the branch that a pass took away.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForSlowDiv(const Site &At) {
  if (At.wasWatched() && At.obstacles(Obstacle::Type::UnrolledLoop).empty())
    return {keepBranch(At), unrollInFull(At), forceInlining(At)};
  return {unrollLess(At)};
}

} // namespace gestell::fixes
