// bank-conflict: padding for the rows of the tile.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForBankConflict(const Site &At) {
  return {padTile(At), swizzleTile(At)};
}

} // namespace gestell::fixes
