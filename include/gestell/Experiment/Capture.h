// The IR just before and just after the run of a pass that an origin names.

#ifndef GESTELL_EXPERIMENT_CAPTURE_H
#define GESTELL_EXPERIMENT_CAPTURE_H

#include "gestell/Experiment/Recipe.h"

namespace gestell {

class Toolchain;

struct CapturedRun {
  /// The function that the run changed. After selection it is machine IR.
  std::string Before, After;
  /// The whole module before the run; empty for machine IR.
  std::string Module;
  bool InCodeGen = false;
};

/// Compiles \p Kernel again, and captures the run that \p Cause names. A change
/// at \p Place is preferred. Nothing if the run is not LLVM's, or not there.
std::optional<CapturedRun> captureRun(const Recipe &Compile,
                                      const Toolchain &Tools, StringRef Kernel,
                                      const SourceLine &Place,
                                      const Origin &Cause);

/// The same, but it fills in the IR of \p Cause.
void showRun(const Recipe &Compile, const Toolchain &Tools, StringRef Kernel,
             const SourceLine &Place, Origin &Cause);

} // namespace gestell

#endif
