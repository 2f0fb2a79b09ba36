// expansion: another formula, where one is known, or whatever lets an array be
// indexed by constants.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForExpansion(const Site &At) {
  if (At.Seen.Form == Subkind::RegisterArray)
    return remediesForLocalMemory(At);
  if (At.Seen.Form == Subkind::EmulatedIntrinsic)
    return {useWordArithmetic(At)};
  return {keepBranch(At)};
}

} // namespace gestell::fixes
