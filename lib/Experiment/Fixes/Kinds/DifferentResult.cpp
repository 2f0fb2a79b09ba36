// different-result: no edit is offered, as only the author knows which of the
// results is right.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForDifferentResult(const Site &) { return {}; }

} // namespace gestell::fixes
