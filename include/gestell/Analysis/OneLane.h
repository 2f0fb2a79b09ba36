// Runs integer instructions on chosen values, to learn what they compute.

#ifndef GESTELL_ANALYSIS_ONELANE_H
#define GESTELL_ANALYSIS_ONELANE_H

#include "gestell/Binary/Instruction.h"

namespace gestell {

/// The registers of one thread. Each holds 0 until it is set.
class OneLane {
public:
  uint32_t get(Reg R) const;
  void set(Reg R, uint32_t Bits);

  /// False if \p I is anything but integer arithmetic on registers and
  /// literals.
  bool run(const Instruction &I);
  bool takes(const Instruction &Branch) const;

private:
  bool guardHolds(const Instruction &I) const {
    return !I.Guard || (get(I.Guard) != 0) != I.GuardInverted;
  }

  llvm::SmallDenseMap<unsigned, uint32_t, 16> Registers;
};

} // namespace gestell

#endif
