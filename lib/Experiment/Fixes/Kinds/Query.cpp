// query: a question is no fault, so it has no fix.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForQuery(const Site &) { return {}; }

} // namespace gestell::fixes
