// address-arithmetic: the cure is another form of the loop, which no edit
// makes.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForAddressArithmetic(const Site &) { return {}; }

} // namespace gestell::fixes
