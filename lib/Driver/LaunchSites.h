// Finds the launches in CUDA source, and what is constant in each.

#ifndef GESTELL_LIB_DRIVER_LAUNCHSITES_H
#define GESTELL_LIB_DRIVER_LAUNCHSITES_H

#include "Launch/SourceTokens.h"
#include "gestell/Binary/Kernel.h"

namespace gestell::driver {

/// What every launch of a kernel agrees on.
struct LaunchSite {
  std::optional<Dim3> Block;
  std::optional<unsigned> DynamicShared;
  std::optional<Dim3> Grid;
  /// Each as a number that --param would take; empty if it is not a constant.
  std::vector<std::string> Arguments;

  std::string describe() const;
};

/// By the kernel's name, without scope or template arguments.
using LaunchSites = std::map<std::string, LaunchSite>;

LaunchSites findLaunchSites(const SourceTokens &Source);

void addLaunchSites(LaunchSites &Into, const LaunchSites &More);

/// Whether a GPU accepts a block of these extents.
bool isLaunchable(ArrayRef<unsigned> Block);
bool isLaunchableGrid(Dim3 Grid);

} // namespace gestell::driver

#endif
