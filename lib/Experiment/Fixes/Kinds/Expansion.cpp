// expansion: the cure is another formula, which no edit can choose.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForExpansion(const Site &) { return {}; }

} // namespace gestell::fixes
