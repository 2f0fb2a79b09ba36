// Records why passes left things as they were. It asks LLVM's own cost models
// and analyses again, on private copies, and changes nothing.

#ifndef GESTELL_LIB_PASSES_EXPLAIN_H
#define GESTELL_LIB_PASSES_EXPLAIN_H

#include "Recorder.h"

namespace llvm {
class AllocaInst;
class TargetMachine;
} // namespace llvm

namespace gestell {

class Explainer {
public:
  Explainer(Recorder &R, llvm::TargetMachine &TM) : R(R), TM(TM) {}

  /// Stack objects and calls, while the costs are those that the optimiser saw.
  void afterOptimizer(llvm::Function &F) {
    explainStackObjects(F);
    explainCalls(F);
  }

  /// Accesses, and the stack objects that the code generator added.
  void beforeSelection(llvm::Function &F) {
    explainStackObjects(F);
    explainPointers(F);
    explainSeparateAccesses(F);
  }

private:
  void explainStackObjects(llvm::Function &F);
  void explainCalls(llvm::Function &F);
  void explainPointers(llvm::Function &F);
  void explainSeparateAccesses(llvm::Function &F);

  Recorder &R;
  llvm::TargetMachine &TM;
  llvm::DenseSet<NodeId> ExplainedObjects;
};

} // namespace gestell

#endif
