// The command that repeats a compile, or a proof, with stock tools.

#ifndef GESTELL_LIB_EXPERIMENT_STOCKCOMMAND_H
#define GESTELL_LIB_EXPERIMENT_STOCKCOMMAND_H

#include "Replay.h"

namespace gestell {

/// The command that repeats the compile with stock tools; empty if none does.
std::string stockCommand(const Replayer &Runs);

/// A command that shows with stock tools what \p Changes, already replayed,
/// showed of a kernel; empty if there is none. Stock flags are offered only if
/// they give the same PTX, or a replay that \p IsAsGood.
std::string stockCommand(const Replayer &Runs, KernelReplays &Of,
                         const Variant &Changes,
                         function_ref<bool(const Replay &)> IsAsGood);

} // namespace gestell

#endif
