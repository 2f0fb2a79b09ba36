// Private copies of the analyses that LLVM's unroller consults.

#ifndef GESTELL_LIB_PASSES_LOOPANALYSES_H
#define GESTELL_LIB_PASSES_LOOPANALYSES_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

namespace gestell {

struct LoopAnalyses {
  LoopAnalyses(llvm::Function &F, llvm::TargetMachine &TM)
      : DT(F), LI(DT), TTI(TM.getTargetTransformInfo(F)),
        Library(F.getParent()->getTargetTriple()), TLI(Library), Assumptions(F),
        SE(F, TLI, Assumptions, DT, LI), Remarks(&F, nullptr),
        OptLevel(int(TM.getOptLevel())) {}

  llvm::TargetTransformInfo::UnrollingPreferences preferences(llvm::Loop &L) {
    return llvm::gatherUnrollingPreferences(&L, SE, TTI, nullptr, nullptr,
                                            Remarks, OptLevel, {}, {}, {}, {},
                                            {}, {});
  }

  llvm::UnrollCostEstimator cost(llvm::Loop &L) {
    return {&L, TTI, llvm::SmallPtrSet<const llvm::Value *, 1>(),
            preferences(L).BEInsns};
  }

  llvm::DominatorTree DT;
  llvm::LoopInfo LI;
  llvm::TargetTransformInfo TTI;
  llvm::TargetLibraryInfoImpl Library;
  llvm::TargetLibraryInfo TLI;
  llvm::AssumptionCache Assumptions;
  llvm::ScalarEvolution SE;
  llvm::OptimizationRemarkEmitter Remarks;
  int OptLevel;
};

} // namespace gestell

#endif
