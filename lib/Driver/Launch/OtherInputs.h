// Where there are several CUDA inputs, one may launch another's kernel.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_OTHERINPUTS_H
#define GESTELL_LIB_DRIVER_LAUNCH_OTHERINPUTS_H

#include "../Unit.h"
#include "llvm/ADT/StringSet.h"

namespace gestell::driver {

/// An input is parsed for this only if it has a launch and names the kernel.
/// Threads may share one.
class OtherInputs {
public:
  explicit OtherInputs(ArrayRef<Task> Tasks);

  /// The launches of the kernel \p Symbol in all inputs but that of \p Asker.
  std::vector<syntax::Launch> launchesOf(StringRef Symbol, const Task &Asker,
                                         const Session &Run) const;

private:
  struct Launcher {
    const Task *Work = nullptr;
    llvm::StringSet<> Words;
    mutable std::once_flag Parsed;
    mutable llvm::StringMap<std::vector<syntax::Launch>> Launches;

    void parse(const Session &Run) const;
  };

  std::deque<Launcher> Launchers;
};

} // namespace gestell::driver

#endif
