// Finds the instruction sequences that divide. The GPU has no divider.

#ifndef GESTELL_LIB_CHECKS_DIVISION_H
#define GESTELL_LIB_CHECKS_DIVISION_H

#include "Checks.h"

namespace gestell {

struct Division {
  /// Those that run, the most frequent first; a call stands for its routine.
  Group Instructions;
  bool IsFloat = false;
  unsigned Bits = 32;
  /// The divisor is a literal, or the same in every trip of the loop.
  bool HasSteadyDivisor = false;
};

/// By their PTX statements where there are any, and else by their idioms.
/// Approximate divisions, and integer ones by a literal, are cheap and left
/// out.
std::vector<Division> findDivisions(const KernelFacts &Facts);

} // namespace gestell

#endif
