// The command-line options that every program built on the driver has.

#ifndef GESTELL_DRIVER_FLAGS_H
#define GESTELL_DRIVER_FLAGS_H

#include "gestell/Driver/Driver.h"
#include "llvm/Support/CommandLine.h"

namespace gestell {

/// Make it in main before any other option: it drops those of LLVM's passes,
/// which mean nothing here and may have the same names.
class DriverFlags {
public:
  DriverFlags();
  ~DriverFlags();

  /// What follows "--" is for the compiler.
  Error parse(int Count, const char *const *Arguments, StringRef Overview);
  /// The settings that hold for \p Input; empty if none do.
  std::string settingsFileFor(StringRef Input) const;
  /// Parses the last command line again, on top of the settings in \p File,
  /// which may be empty. \p ForLower takes gestell-lower's own options too.
  Error applySettings(const std::string &File, bool ForLower);

  Expected<DriverOptions> driverOptions() const;
  ToolchainOptions toolchainOptions() const;

  /// For the program's own options.
  llvm::cl::OptionCategory Category{"Output options"};

private:
  Error parseWith(ArrayRef<std::string> Before);

  struct Options;
  std::unique_ptr<Options> Given;
};

} // namespace gestell

#endif
