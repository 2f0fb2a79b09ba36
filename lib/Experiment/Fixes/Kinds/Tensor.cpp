// tensor: inlining, where a call serialises wgmma.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForTensor(const Site &At) {
  return {At.Seen.Form == Subkind::Serialised ? forceInlining(At) : Remedy()};
}

} // namespace gestell::fixes
