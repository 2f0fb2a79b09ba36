// spill: more registers, or fewer copies of the loop.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForSpill(const Site &At) {
  if (!At.obstacles(Obstacle::Type::RegisterLimit).empty())
    return {};
  return boundsOrLessUnrolling(At, allowMoreRegisters(At));
}

} // namespace gestell::fixes
