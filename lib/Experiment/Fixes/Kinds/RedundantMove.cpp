// redundant-move: enough unrolling for the values to come round.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForRedundantMove(const Site &At) {
  return {unrollMore(At)};
}

} // namespace gestell::fixes
