// What --launch, --block, --grid, --param and --gpu say of a kernel's launch.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_OVERRIDES_H
#define GESTELL_LIB_DRIVER_LAUNCH_OVERRIDES_H

#include "gestell/Driver/Driver.h"
#include "gestell/Driver/LaunchFile.h"

namespace gestell::driver {

/// The bytes of \p Text as a value of \p Field.
Expected<std::string> encodeValue(StringRef Text, const ArgumentField &Field);

class LaunchOverrides {
public:
  /// Checks the options, and reads the launch files.
  static Expected<LaunchOverrides> read(const DriverOptions &Options);

  /// Whether they say anything of \p K that its report does not say already.
  bool changes(const KernelReport &K) const;
  /// What the launch files say of a kernel, or null.
  const RecordedLaunch *recorded(const KernelReport &K) const;
  /// \p Shape must have an argument of the right size for each parameter.
  /// Returns what the reader of the report must know, a sentence each.
  std::vector<std::string> apply(const KernelReport &K, Launch &Shape) const;
  /// Fails if an option fits no kernel of \p Whole, and remarks on a file that
  /// does not.
  Error check(Report &Whole) const;

  LaunchFile Files;

private:
  /// An empty kernel stands for all.
  struct GridOption {
    std::string Text, Kernel;
    Dim3 Extents = {1, 1, 1};
  };
  struct ParameterOption {
    std::string Text, Kernel, Name, Value;

    /// Returns whether \p Shape has such a parameter.
    Expected<bool> apply(Launch &Shape) const;
  };

  explicit LaunchOverrides(const DriverOptions &Options) : Options(&Options) {}

  const DriverOptions *Options;
  std::vector<GridOption> Grids;
  std::vector<ParameterOption> Parameters;
  std::string GpuName;
};

} // namespace gestell::driver

#endif
