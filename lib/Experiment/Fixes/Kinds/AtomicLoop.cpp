// atomic-loop: the cure is another operation, which no edit can choose.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForAtomicLoop(const Site &) { return {}; }

} // namespace gestell::fixes
