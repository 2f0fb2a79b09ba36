// Gathers all that is known of the launch of each kernel of a unit.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_UNITLAUNCHES_H
#define GESTELL_LIB_DRIVER_LAUNCH_UNITLAUNCHES_H

#include "../Unit.h"

namespace gestell::driver {

class UnitLaunches {
public:
  explicit UnitLaunches(Unit &U);

  /// \p Named has the kernel's names. \p Remarks gets what its reader must
  /// know.
  Launch launchOf(const Kernel &K, const KernelReport &Named,
                  std::vector<std::string> &Remarks) const;

  /// Null unless the source was read.
  const Outline *const Code;

private:
  const Unit &U;
  /// The launches in other inputs, of the kernels that have none in this one.
  llvm::StringMap<std::vector<syntax::Launch>> Elsewhere;
};

} // namespace gestell::driver

#endif
