// narrow-access: whatever kept the accesses from being merged.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForNarrowAccess(const Site &At) {
  if (!At.obstacles(Obstacle::Type::StructCopy).empty())
    return {copyByFields(At)};
  Remedy Aligned = alignAccesses(At), Restricted = restrictPointers(At);
  Remedy Both = Aligned.with(Restricted);
  bool Unaligned = !At.obstacles(Obstacle::Type::Alignment).empty();
  bool Aliased = !At.obstacles(Obstacle::Type::Alias).empty();
  if (Unaligned && Aliased && Both)
    return {Both};
  if (Unaligned || !At.wasWatched())
    return {Aligned, Aligned ? Both : Restricted};
  return Aliased ? std::vector{Restricted, Both} : std::vector<Remedy>();
}

} // namespace gestell::fixes
