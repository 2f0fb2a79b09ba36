// uncoalesced: the cure is another layout of the data, which no edit can make.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForUncoalesced(const Site &) { return {}; }

} // namespace gestell::fixes
