// byte-copy: the cure is another type for the data, which no edit can choose.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForByteCopy(const Site &) { return {}; }

} // namespace gestell::fixes
