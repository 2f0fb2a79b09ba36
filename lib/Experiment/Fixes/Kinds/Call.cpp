// call: inlining.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForCall(const Site &At) {
  return {forceInlining(At)};
}

} // namespace gestell::fixes
