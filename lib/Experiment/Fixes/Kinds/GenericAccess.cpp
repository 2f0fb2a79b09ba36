// generic-access: inlining, where a call lost the address space.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForGenericAccess(const Site &At) {
  return {forceInlining(At)};
}

} // namespace gestell::fixes
