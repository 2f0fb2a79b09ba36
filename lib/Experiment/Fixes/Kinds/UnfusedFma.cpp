// unfused-fma: the fused operation, by name.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForUnfusedFma(const Site &At) {
  return {fuseByName(At)};
}

} // namespace gestell::fixes
