// Records why passes left things as they were. Where no pass says why, it asks
// LLVM's analyses again, on private copies, and changes nothing.

#ifndef GESTELL_LIB_PASSES_EXPLAIN_H
#define GESTELL_LIB_PASSES_EXPLAIN_H

#include "Recorder.h"

namespace llvm {
class CallBase;
class TargetMachine;
} // namespace llvm

namespace gestell {

class Explainer {
public:
  Explainer(Recorder &R, llvm::TargetMachine &TM) : R(R), TM(TM) {
    takeInlinerRemarks();
  }

  /// Stack objects, divisors, calls and loops, while the costs are those that
  /// the optimiser saw.
  void afterOptimizer(llvm::Function &F) {
    explainValues(F);
    explainCalls(F);
    explainLoops(F);
  }

  /// Accesses, and the stack objects that the code generator added.
  void beforeSelection(llvm::Function &F) {
    explainValues(F);
    explainPointers(F);
    explainSeparateAccesses(F);
  }

private:
  void takeInlinerRemarks();
  Decision whyNotInlined(const llvm::CallBase &Call) const;
  void explainValues(llvm::Function &F);
  void explainCalls(llvm::Function &F);
  void explainLoops(llvm::Function &F);
  void explainPointers(llvm::Function &F);
  void explainSeparateAccesses(llvm::Function &F);

  Recorder &R;
  llvm::TargetMachine &TM;
  llvm::DenseSet<NodeId> Explained;
  /// The inliner's last word on each call.
  DenseMap<NodeId, Decision> InlinerRemarks;
};

} // namespace gestell

#endif
