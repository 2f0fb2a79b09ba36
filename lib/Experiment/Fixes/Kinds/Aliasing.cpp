// aliasing: a promise that the loop's stores leave its loads alone.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForAliasing(const Site &At) {
  return freeLoads(At);
}

} // namespace gestell::fixes
