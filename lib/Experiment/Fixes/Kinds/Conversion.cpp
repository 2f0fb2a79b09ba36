// conversion: the cure rests on the range of the values, which no edit knows.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForConversion(const Site &) { return {}; }

} // namespace gestell::fixes
