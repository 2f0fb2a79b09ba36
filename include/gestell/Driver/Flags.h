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
  Expected<DriverOptions> driverOptions() const;
  ToolchainOptions toolchainOptions() const;

  /// For the program's own options.
  llvm::cl::OptionCategory Category{"Output options"};

private:
  struct Options;
  std::unique_ptr<Options> Given;
};

} // namespace gestell

#endif
