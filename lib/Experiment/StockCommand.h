// The command that repeats a compile, or a proof, with stock tools.

#ifndef GESTELL_LIB_EXPERIMENT_STOCKCOMMAND_H
#define GESTELL_LIB_EXPERIMENT_STOCKCOMMAND_H

#include "Replay.h"

namespace gestell {

/// The command that compiles the kernel \p Original again with stock tools, and
/// prints its SASS; empty if none does.
std::string stockCommand(const Replayer &Runs, const Kernel &Original);

struct StockProof {
  /// Empty if there is none.
  std::string Command;
  /// The changes that the command makes.
  Variant Changes;
  /// What the command gives, if that is other code than the replay's. A stock
  /// option is often broader than Gestell's change: a threshold holds for every
  /// loop, and -opt-disable for every run of a pass.
  const Replay *Other = nullptr;
};

/// A command that shows with stock tools what \p Changes, already replayed,
/// showed of a kernel. It gives the same code, or else code that \p IsAsGood.
StockProof stockCommand(const Replayer &Runs, KernelReplays &Of,
                        const Variant &Changes,
                        function_ref<bool(const Replay &)> IsAsGood);

} // namespace gestell

#endif
