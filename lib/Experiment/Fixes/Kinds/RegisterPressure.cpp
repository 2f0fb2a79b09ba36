// register-pressure: a cap on the registers, or fewer copies of the loop.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForRegisterPressure(const Site &At) {
  return boundsOrLessUnrolling(At, allowFewerRegisters(At));
}

} // namespace gestell::fixes
