// The one pass of Triton's LLVM pipeline that stock opt lacks.

#ifndef GESTELL_LIB_PASSES_SPLITSTRUCTPHIS_H
#define GESTELL_LIB_PASSES_SPLITSTRUCTPHIS_H

#include "llvm/IR/PassManager.h"

namespace gestell {

/// Replaces each phi of a struct by a phi for each of its fields.
struct SplitStructPhisPass : llvm::PassInfoMixin<SplitStructPhisPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &);
};

} // namespace gestell

#endif
