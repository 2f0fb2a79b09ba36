// A .gestell.yaml: options, and rules that silence findings.

#ifndef GESTELL_DRIVER_SETTINGS_H
#define GESTELL_DRIVER_SETTINGS_H

#include "gestell/Report/Suppression.h"

namespace gestell {

struct Settings {
  struct Option {
    std::string Name;
    /// As a command line has it: "--arch=sm_80".
    std::string Word;
    /// Only gestell-lower has it.
    bool IsForLower = false;
    /// The command line adds to it, where it replaces any other.
    bool Repeats = false;
  };
  std::vector<Option> Options;
  std::vector<std::string> CudaFlags;
  std::vector<IgnoreRule> Ignored;
};

/// \p Path names the file in errors, and relative paths start at its folder.
Expected<Settings> parseSettings(StringRef Text, StringRef Path);

/// The nearest .gestell.yaml at or above \p Input; empty if there is none.
std::string findSettings(StringRef Input);

} // namespace gestell

#endif
