// Why a call was not inlined: what the IR forbids, or else what the inliner
// said of it.

#include "Explain.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {

static bool callsItself(const Function &F) {
  return any_of(F.users(), [&](const User *U) {
    const auto *Call = dyn_cast<CallBase>(U);
    return Call && Call->getFunction() == &F;
  });
}

void Explainer::takeInlinerRemarks() {
  llvm::erase_if(R.Writer.Log.Decisions, [&](const Decision &D) {
    if (D.Why != Reason::CalleeTooLarge && D.Why != Reason::CalleeNeverInlined)
      return false;
    InlinerRemarks[D.Subject] = D;
    return true;
  });
}

Decision Explainer::whyNotInlined(const CallBase &Call) const {
  Decision D;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable()) {
    D.Why = Reason::CalleeUnavailable;
  } else if (Call.isNoInline()) {
    D.Why = Reason::CalleeNoInline;
  } else if (callsItself(*Callee)) {
    D.Why = Reason::CalleeRecursive;
  } else {
    // The unroller's copy of a call shares the decision on its original.
    D.Why = Reason::CallNotConsidered;
    for (HistoryEntry Entry : R.Writer.Log.history(R.node(&Call)))
      D = InlinerRemarks.lookup_or(Entry.Node, D);
  }
  return D;
}

void Explainer::explainCalls(Function &F) {
  Ledger &Log = R.Writer.Log;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || Call->isInlineAsm() || Call->getIntrinsicID())
      continue;
    Decision D = whyNotInlined(*Call);
    D.Subject = R.node(Call);
    if (const Function *Callee = Call->getCalledFunction()) {
      D.Name = Log.intern(Callee->getName());
      if (DISubprogram *Definition = Callee->getSubprogram())
        D.Where = R.Writer.place(DILocation::get(
            F.getContext(), Definition->getLine(), 0, Definition));
    }
    Log.Decisions.push_back(D);
  }
}

} // namespace gestell
