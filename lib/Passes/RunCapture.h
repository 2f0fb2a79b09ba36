// Keeps the IR from just before and just after one run of a pass.

#ifndef GESTELL_LIB_PASSES_RUNCAPTURE_H
#define GESTELL_LIB_PASSES_RUNCAPTURE_H

#include "Recorder.h"
#include "gestell/Passes/Watcher.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace gestell {

/// One run visits many loops and functions. The visit that is kept is the one
/// that changed most on the wanted line, or else most in all.
class RunCapture {
public:
  explicit RunCapture(const CaptureOptions &Wanted) : Wanted(Wanted) {}

  /// \p When is the optimiser or the code generator.
  bool wants(StringRef Pass, unsigned Run, Phase When) const {
    return Pass == Wanted.Pass && (!Wanted.Run || Run == Wanted.Run) &&
           Wanted.InCodeGen == (When == Phase::CodeGen);
  }
  /// Around each visit. \p Machine is null until instructions are selected.
  void before(Recorder &R, const llvm::MachineFunction *Machine = nullptr);
  void after(Recorder &R, const llvm::MachineFunction *Machine = nullptr);
  /// Writes the files, if the pass ran.
  Error write() const;

private:
  struct Visit {
    std::string Module, Before, After;
    /// The instructions that it changed on the line, and in all.
    std::pair<unsigned, unsigned> Changed;
  };

  const CaptureOptions &Wanted;
  std::optional<Visit> Best;
  // The visit at hand.
  StepId FirstStep = 0;
  std::string Module;
  llvm::StringMap<std::string> Functions;
};

} // namespace gestell

#endif
