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

struct WatchOptions {
  /// Optional passes that must not run.
  std::vector<std::string> Skip;
  /// Where to write, as bitcode, the module that enters the first pass.
  std::string SaveInput;
  /// Keep the text of each instruction after each step.
  bool Timeline = false;
  /// Annotate IR that a pass prints or writes, even without gestell-annotate.
  bool AnnotateOutput = false;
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
