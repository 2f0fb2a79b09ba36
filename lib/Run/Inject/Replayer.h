// Runs a kernel's variants on a launch that the program is about to make.

#ifndef GESTELL_RUN_INJECT_REPLAYER_H
#define GESTELL_RUN_INJECT_REPLAYER_H

#include "LaunchCall.h"
#include "ProgramState.h"

namespace gestell::run {

/// Fills in the launch's Replayed or Skipped, and leaves the program's memory
/// as it was. No other thread may be in the driver meanwhile.
///
/// Returns the code that faulted or hung, if any did. The context is then lost,
/// and the process cannot go on.
[[nodiscard]] std::optional<FailedCode>
replayLaunch(const LaunchCall &Call, const std::vector<Variant> &Variants,
             const ProgramState &Program, const Settings &Asked,
             Launch &Record);

} // namespace gestell::run

#endif
