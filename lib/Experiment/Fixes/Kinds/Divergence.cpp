// divergence: the cure is another division of the work, which no edit can make.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForDivergence(const Site &) { return {}; }

} // namespace gestell::fixes
