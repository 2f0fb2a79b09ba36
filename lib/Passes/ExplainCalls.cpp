// Why a call was not inlined.

#include "Explain.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include <map>

using namespace llvm;

namespace gestell {
namespace {

InlineCost costOfInlining(CallBase &Call, TargetMachine &TM) {
  TargetTransformInfo TTI =
      TM.getTargetTransformInfo(*Call.getCalledFunction());
  TargetLibraryInfoImpl Library(Call.getModule()->getTargetTriple());
  TargetLibraryInfo TLI(Library);
  std::map<Function *, AssumptionCache> Assumptions;
  InlineParams Params = getInlineParams(unsigned(TM.getOptLevel()), 0);
  Params.ComputeFullInlineCost = true;
  return getInlineCost(
      Call, Params, TTI,
      [&](Function &F) -> AssumptionCache & {
        return Assumptions.try_emplace(&F, F).first->second;
      },
      [&](Function &) -> const TargetLibraryInfo & { return TLI; });
}

Decision whyNotInlined(CallBase &Call, TargetMachine &TM) {
  Decision D;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable()) {
    D.Why = Reason::CalleeUnavailable;
  } else if (Call.isNoInline()) {
    D.Why = Reason::CalleeNoInline;
  } else if (InlineCost Cost = costOfInlining(Call, TM); Cost.isNever()) {
    D.Why = StringRef(Cost.getReason()).contains("recursive")
                ? Reason::CalleeRecursive
                : Reason::CalleeUnavailable;
  } else {
    D.Why = Reason::CalleeTooLarge;
    D.Value = Cost.isVariable() ? Cost.getCost() : 0;
    D.Limit = Cost.isVariable() ? Cost.getThreshold() : 0;
  }
  return D;
}

} // namespace

void Explainer::explainCalls(Function &F) {
  Ledger &Book = R.Writer.Book;
  // Costing a large callee is slow, and its copies of a call differ little.
  DenseMap<const Value *, Decision> ByCallee;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || Call->isInlineAsm() || Call->getIntrinsicID())
      continue;
    auto [It, IsNew] = ByCallee.try_emplace(Call->getCalledOperand());
    if (IsNew)
      It->second = whyNotInlined(*Call, TM);
    Decision D = It->second;
    D.Subject = R.node(Call);
    if (const Function *Callee = Call->getCalledFunction()) {
      D.Name = Book.intern(Callee->getName());
      if (DISubprogram *Definition = Callee->getSubprogram())
        D.Where = R.Writer.place(DILocation::get(
            F.getContext(), Definition->getLine(), 0, Definition));
    }
    Book.Decisions.push_back(D);
  }
}

} // namespace gestell
