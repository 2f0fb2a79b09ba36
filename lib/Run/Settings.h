// What gestell-run asks of the library that it injects.

#ifndef GESTELL_RUN_SETTINGS_H
#define GESTELL_RUN_SETTINGS_H

#include "Launch.h"

namespace gestell::run {

/// Names the folder that the two share. It holds the settings, a journal for
/// each process, and the code that failed, if some did.
constexpr const char *FolderVariable = "GESTELL_RUN_FOLDER";
constexpr const char *SettingsFile = "settings.json";
constexpr const char *FailureFile = "failure.json";
constexpr const char *JournalExtension = ".jsonl";

/// An entry of a variants folder.
struct Variant {
  std::string Kernel, Cubin, CodeSha256;
  /// The code that the others are compared with.
  bool IsBase = false;
  bool MayChangeRounding = false;
};

/// Code that faulted or hung, and so took the program's context with it.
struct FailedCode {
  std::string Kernel;
  /// Empty for the program's own code.
  std::string CodeSha256;
  Reason Why;
};

struct Settings {
  std::string Cupti;
  std::string KernelPattern;
  uint64_t SkipLaunches = 0;
  double TimeoutSeconds = 10;
  std::vector<Variant> Variants;
  /// In earlier starts of the program. It is not run again.
  std::vector<FailedCode> Failed;
};

} // namespace gestell::run

#endif
