// Finds the launches in CUDA source whose block is a constant.

#ifndef GESTELL_LIB_DRIVER_LAUNCHSITES_H
#define GESTELL_LIB_DRIVER_LAUNCHSITES_H

#include "Input.h"
#include "gestell/Binary/Kernel.h"

namespace gestell::driver {

/// What every launch of a kernel agrees on.
struct LaunchSite {
  std::optional<Dim3> Block;
  std::optional<unsigned> DynamicShared;

  std::string describe() const;
};

/// By the kernel's name, without scope or template arguments.
using LaunchSites = std::map<std::string, LaunchSite>;

/// Reads \p In and the headers that it includes in quotes.
LaunchSites findLaunchSites(const Input &In);

void addLaunchSites(LaunchSites &Into, const LaunchSites &More);

/// Whether a GPU accepts a block of these extents.
bool isLaunchable(ArrayRef<unsigned> Block);

} // namespace gestell::driver

#endif
