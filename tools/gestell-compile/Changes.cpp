// The changes that an experiment makes to a module before it is optimised.

#include "Changes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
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

static bool isAt(const DebugLoc &Place, StringRef Position) {
  return Place && text("{0}:{1}", Place.getLine(), Place.getCol()) == Position;
}

/// The loops that start at \p Position; if none does, those that branch there.
static SmallVector<Loop *, 2> loopsAt(const LoopInfo &LI, StringRef Position) {
  SmallVector<Loop *, 2> Starting, Branching;
  for (Loop *L : LI.getLoopsInPreorder())
    if (isAt(L->getStartLoc(), Position))
      Starting.push_back(L);
    else if (any_of(L->blocks(), [&](const BasicBlock *B) {
               return LI.getLoopFor(B) == L &&
                      isAt(B->getTerminator()->getDebugLoc(), Position);
             }))
      Branching.push_back(L);
  return Starting.empty() ? Branching : Starting;
}

Error forceUnroll(Module &M, StringRef Request) {
  LLVMContext &C = M.getContext();
  auto [Position, Copies] = Request.split('x');
  MDNode *Option = MDNode::get(C, MDString::get(C, "llvm.loop.unroll.full"));
  if (Position != Request) {
    unsigned Count = 0;
    if (Copies.getAsInteger(10, Count) || !Count)
      return failure("cannot unroll by '{0}'; write LINE:COLUMNxCOPIES",
                     Copies);
    Option = MDNode::get(C, {MDString::get(C, "llvm.loop.unroll.count"),
                             ConstantAsMetadata::get(ConstantInt::get(
                                 Type::getInt32Ty(C), Count))});
  }
  bool Found = false;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    DominatorTree DT(F);
    LoopInfo LI(DT);
    for (Loop *L : loopsAt(LI, Position)) {
      L->setLoopID(makePostTransformationMetadata(
          C, L->getLoopID(), {"llvm.loop.unroll."}, Option));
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
