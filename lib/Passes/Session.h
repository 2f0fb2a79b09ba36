// The state of one watch: its options, its module and that module's recorder.

#ifndef GESTELL_LIB_PASSES_SESSION_H
#define GESTELL_LIB_PASSES_SESSION_H

#include "Recorder.h"
#include "RunCapture.h"
#include "gestell/Passes/Watcher.h"
#include "llvm/ADT/StringSet.h"

namespace gestell {

class Session {
public:
  explicit Session(WatchOptions Given)
      : Options(std::move(Given)), AnnotatesOutput(Options.AnnotateOutput) {}

  /// The recorder of \p M, ready for a pass to run. Null for another target.
  Recorder *watch(llvm::Module &M);
  /// Watches \p M whatever its target.
  void start(llvm::Module &M);
  /// Stores the ledger in the module's metadata.
  void annotate(llvm::Module &M);
  /// Leaves the module as it should be printed: annotated or clean.
  void prepareOutput(llvm::Module &M);
  void end() { Active.reset(); }

  /// Whether to leave out this run of the optional pass \p Name. \p Run is 0
  /// in the code generator, where a pass goes whole or not at all.
  bool skips(StringRef Name, unsigned Run = 0);

  const WatchOptions Options;
  /// Whether IR is annotated when a pass prints or writes it.
  bool AnnotatesOutput;
  llvm::StringSet<> Skipped;
  RunCapture Capture{Options.Capture};

private:
  std::unique_ptr<Recorder> Active;
  /// The ids in the IR are not the recorder's: they were renumbered or removed.
  bool MarksStale = false;
};

/// Registers the callbacks and the passes of the optimiser's side.
void attachToOptimizer(const std::shared_ptr<Session> &S,
                       llvm::PassBuilder &PB);

/// Prints each instruction of the chosen functions with its history.
void printHistories(Recorder &R,
                    function_ref<bool(const llvm::Function &)> IsChosen,
                    raw_ostream &OS);

/// Runs the code generator under watch, and writes annotated PTX.
Error generatePtx(Session &S, Recorder &R, llvm::TargetMachine &TM,
                  raw_ostream &OS);

} // namespace gestell

#endif
