// The runs of passes that -opt-bisect-limit counts in a compile.

#ifndef GESTELL_LIB_BISECT_PASSRUNS_H
#define GESTELL_LIB_BISECT_PASSRUNS_H

#include "Recompiler.h"

namespace gestell::bisect {

struct PassRun {
  /// The least limit at which it runs.
  unsigned Number = 0;
  std::string Pass;
  /// Empty for a pass on the module.
  std::string Function;
};

/// Reads the BISECT lines of \p Log. Passes have the names that are printed.
std::vector<PassRun> parsePassRuns(StringRef Log);

/// The runs on \p K and on its module, with LLVM's present names for the
/// passes. None if the compile fails.
std::vector<PassRun> passRunsOf(const Recompiler &Side, const KernelReport &K);

/// The options that compile \p K with no optional pass after run \p Limit.
DriverOptions cutShort(const Recompiler &Side, const KernelReport &K,
                       unsigned Limit);

/// Whether \p Pass gives code the form in which checks can read it. A finding
/// that first shows after such a pass may have been there all along.
bool uncoversFindings(StringRef Pass);

/// The first of \p Count steps after which \p Shows holds, given that it does
/// after the last. It may fail to tell, and is then asked of a step nearby.
std::optional<size_t>
firstThatShows(size_t Count, function_ref<std::optional<bool>(size_t)> Shows);

} // namespace gestell::bisect

#endif
