// speculation: a hint that keeps the branch.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForSpeculation(const Site &At) {
  return {keepBranch(At)};
}

} // namespace gestell::fixes
