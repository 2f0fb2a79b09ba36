// Where a kernel's block or grid came from. The analyses and the report share
// this, and neither library may use the other.

#ifndef GESTELL_LAUNCHSOURCE_H
#define GESTELL_LAUNCHSOURCE_H

#include "gestell/LLVM.h"

namespace gestell {

enum class LaunchSource : uint8_t {
  None,
  Assumed,
  Kernel, ///< It requires this block.
  Site,   ///< A launch in the source.
  Triton,
  Profile,
  File, ///< Of gestell-run.
  Option,
};

/// As a report has them, in the order of the enumeration.
inline constexpr StringRef LaunchSourceNames[] = {
    "", "assumed", "kernel", "launch", "triton", "profile", "file", "option"};

inline StringRef launchSourceName(LaunchSource From) {
  return LaunchSourceNames[static_cast<size_t>(From)];
}

/// None for a name that this release does not know.
inline LaunchSource launchSourceNamed(StringRef Name) {
  const StringRef *Known = llvm::find(LaunchSourceNames, Name);
  return Known == std::end(LaunchSourceNames)
             ? LaunchSource::None
             : static_cast<LaunchSource>(Known - LaunchSourceNames);
}

} // namespace gestell

#endif
