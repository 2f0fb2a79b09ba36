// The changes that an experiment makes to a module before it is optimised.

#include "Changes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gestell {

Error keepOnlyKernel(Module &M, StringRef Name) {
  if (!M.getFunction(Name))
    return failure("the module has no kernel named '{0}'", Name);
  auto IsOther = [&](const Constant *C) {
    const auto *F = dyn_cast<Function>(C);
    return F && F->getCallingConv() == CallingConv::PTX_Kernel &&
           F->getName() != Name && !F->isDeclaration();
  };
  if (none_of(make_pointer_range(M), IsOther))
    return Error::success();
  removeFromUsedLists(M, IsOther);
  for (Function &F : M)
    if (IsOther(&F)) {
      F.setComdat(nullptr);
      F.setLinkage(GlobalValue::InternalLinkage);
    }
  ModuleAnalysisManager Unused;
  GlobalDCEPass().run(M, Unused);
  return Error::success();
}

Error forceUnroll(Module &M, StringRef Position) {
  LLVMContext &C = M.getContext();
  MDNode *Full = MDNode::get(C, MDString::get(C, "llvm.loop.unroll.full"));
  bool Found = false;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    DominatorTree DT(F);
    LoopInfo LI(DT);
    for (Loop *L : LI.getLoopsInPreorder()) {
      DebugLoc Start = L->getStartLoc();
      if (!Start ||
          text("{0}:{1}", Start.getLine(), Start.getCol()) != Position)
        continue;
      L->setLoopID(makePostTransformationMetadata(C, L->getLoopID(),
                                                  {"llvm.loop.unroll."}, Full));
      Found = true;
    }
  }
  return Found ? Error::success() : failure("no loop starts at {0}", Position);
}

Error forceInline(Module &M, StringRef Callee) {
  Function *F = M.getFunction(Callee);
  if (!F || F->isDeclaration())
    return failure("the module does not define '{0}'", Callee);
  F->removeFnAttr(Attribute::NoInline);
  F->removeFnAttr(Attribute::OptimizeNone);
  F->addFnAttr(Attribute::AlwaysInline);
  return Error::success();
}

} // namespace gestell
