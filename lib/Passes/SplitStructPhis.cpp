// Triton holds a tensor's elements in a struct, which a loop carries whole.

#include "SplitStructPhis.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace gestell {

static void splitPhi(PHINode &Whole, StructType &Type) {
  BasicBlock &Home = *Whole.getParent();
  IRBuilder<> AtPhi(&Whole), AtEdge(&Whole);
  IRBuilder<> Below(&Home, Home.getFirstNonPHIIt());
  Value *Rebuilt = UndefValue::get(&Type);
  for (auto [Index, Field] : enumerate(Type.elements())) {
    PHINode *Part = AtPhi.CreatePHI(Field, Whole.getNumIncomingValues());
    for (auto [From, Given] : zip(Whole.blocks(), Whole.incoming_values())) {
      AtEdge.SetInsertPoint(From->getTerminator());
      Part->addIncoming(AtEdge.CreateExtractValue(Given, Index), From);
    }
    Rebuilt = Below.CreateInsertValue(Rebuilt, Part, Index);
  }
  Whole.replaceAllUsesWith(Rebuilt);
}

PreservedAnalyses SplitStructPhisPass::run(Function &F,
                                           FunctionAnalysisManager &) {
  bool Changed = false;
  for (BasicBlock &B : F)
    for (PHINode &Phi : B.phis())
      if (auto *Type = dyn_cast<StructType>(Phi.getType())) {
        splitPhi(Phi, *Type);
        Changed = true;
      }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace gestell
