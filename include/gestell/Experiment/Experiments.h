// Proves culprits and fixes by compiling a kernel again.

#ifndef GESTELL_EXPERIMENT_EXPERIMENTS_H
#define GESTELL_EXPERIMENT_EXPERIMENTS_H

#include "gestell/Correlate/TracedKernel.h"
#include "gestell/Experiment/Recipe.h"

namespace gestell {

class Toolchain;

struct ExperimentOptions {
  /// The most replays for each kernel. If it is not given, a default budget
  /// covers the warnings alone.
  std::optional<unsigned> Budget;
  unsigned Jobs = 1;
  /// Told of each step of long work. May be null.
  std::function<void(StringRef)> Progress;
  /// Given each kernel that a replay builds, with its cubin, from any thread.
  /// May be null.
  std::function<void(const Kernel &, StringRef Cubin)> KeepCubin;
  /// The most variants that a search compiles for each kernel; 0 for no search.
  unsigned Search = 0;
  /// The launch of any kernel of the module, since an edit may reach those that
  /// are not under experiment. May be null.
  std::function<Launch(const Kernel &)> LaunchOf;
};

/// Runs experiments on the findings of \p Kernels, which all came from
/// \p Compile, and records them in those findings; then searches, if asked to.
/// A replay that fails is recorded as such. Gives remarks for the report.
std::vector<std::string> runExperiments(ArrayRef<TracedKernel *> Kernels,
                                        const Recipe &Compile,
                                        const Toolchain &Tools,
                                        const ExperimentOptions &Options);

/// Writes reduced.ll and report.md into \p Folder, for the costliest finding of
/// kind \p What in \p Kernels.
Error reduceFinding(ArrayRef<TracedKernel *> Kernels, Kind What,
                    const Recipe &Compile, const Toolchain &Tools,
                    const ExperimentOptions &Options, StringRef Folder);

} // namespace gestell

#endif
