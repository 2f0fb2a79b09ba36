// Runs the user's program under gestell-run, for --run.

#ifndef GESTELL_LIB_DRIVER_TIMING_PROGRAMRUNNER_H
#define GESTELL_LIB_DRIVER_TIMING_PROGRAMRUNNER_H

#include "../Launch/Overrides.h"

namespace gestell::driver {

/// The program runs twice: once to learn the launches, which decide what is
/// worth compiling, and once to time what was compiled.
class ProgramRunner {
public:
  /// Runs the program, and points \p Options at the launches that it made and
  /// at a folder for the variants.
  static Expected<ProgramRunner> recordLaunches(DriverOptions &Options,
                                                const Toolchain &Tools);

  /// Runs it again on the saved variants, and reads the times into \p Launches.
  Error timeVariants(const DriverOptions &Options, const Toolchain &Tools,
                     LaunchOverrides &Launches, Report &Whole) const;

private:
  explicit ProgramRunner(ScratchFolder Scratch) : Scratch(std::move(Scratch)) {}

  std::string launchFile() const { return Scratch.path("launches.json"); }
  Expected<ProcessResult> run(const DriverOptions &Options,
                              const Toolchain &Tools,
                              ArrayRef<std::string> Flags) const;

  ScratchFolder Scratch;
};

} // namespace gestell::driver

#endif
