// Watches one module through LLVM, from the optimiser to the printed PTX. This
// is what the plugin runs, and what a compiler embeds.

#ifndef GESTELL_PASSES_WATCHER_H
#define GESTELL_PASSES_WATCHER_H

#include "gestell/LLVM.h"
#include <memory>

namespace llvm {
class Module;
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace gestell {

class Session;

/// Asks for the IR just before and just after one run of a pass.
struct CaptureOptions {
  std::string Pass;
  /// From 1; with 0, the run that changed most.
  unsigned Run = 0;
  /// The pass is one of the code generator's, and not of the optimiser's.
  bool InCodeGen = false;
  /// Among loops and functions, one that has this source line is preferred.
  unsigned Line = 0;
  /// Gets before.txt and after.txt, with the function that the run changed, and
  /// before.ll, with the module.
  std::string Folder;
};

struct WatchOptions {
  /// Optional passes that must not run.
  std::vector<std::string> Skip;
  /// Where to write, as bitcode, the module that enters the first pass.
  std::string SaveInput;
  /// Keep the text of each instruction after each step.
  bool Timeline = false;
  /// Annotate IR that a pass prints or writes, even without gestell-annotate.
  bool AnnotateOutput = false;
  CaptureOptions Capture;
};

/// A module for another target than NVPTX passes through untouched.
class Watcher {
public:
  explicit Watcher(WatchOptions Options = {});

  /// Watches the pipelines that \p PB builds, and teaches it `gestell-annotate`
  /// and `print<gestell>`. \p PB must have PassInstrumentationCallbacks.
  void attach(llvm::PassBuilder &PB);

  /// Writes the history so far into \p M as metadata.
  void annotate(llvm::Module &M);

  /// Runs the code generator on \p M and writes annotated PTX. This ends the
  /// watch.
  Error emitPtx(llvm::Module &M, llvm::TargetMachine &TM, raw_ostream &OS);

  /// The passes of WatchOptions::Skip that were never met as optional passes.
  std::vector<std::string> neverSkipped() const;

private:
  std::shared_ptr<Session> State;
};

} // namespace gestell

#endif
