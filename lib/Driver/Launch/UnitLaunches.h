// Gathers all that is known of the launch of each kernel of a unit.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_UNITLAUNCHES_H
#define GESTELL_LIB_DRIVER_LAUNCH_UNITLAUNCHES_H

#include "../Unit.h"
#include "Signature.h"

namespace gestell::driver {

class UnitLaunches {
public:
  explicit UnitLaunches(const Unit &U);

  /// \p Named has the kernel's names. \p Remarks gets what its reader must
  /// know.
  Launch launchOf(const Kernel &K, const KernelReport &Named,
                  std::vector<std::string> &Remarks) const;

private:
  void applySite(const Kernel &K, StringRef Name, Launch &Shape) const;

  const Unit &U;
  /// Empty unless the input is CUDA.
  SourceTokens Source;
  Signatures Declared;
  LaunchSites Own;
};

} // namespace gestell::driver

#endif
