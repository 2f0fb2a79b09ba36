// fp64: constants and functions in single precision.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForFp64(const Site &At) {
  return {useSinglePrecision(At)};
}

} // namespace gestell::fixes
