// Why each loop was not unrolled further. The unroller remarks on what it does
// and is silent when it declines, so this puts its questions in its order.

#include "Explain.h"
#include "LoopAnalyses.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace gestell {

/// The place of a loop's statement. IR that does not name one has the place of
/// its branch back, which passes keep better than that of the way in.
static const DILocation *placeOf(const Loop &L) {
  if (const MDNode *Id = L.getLoopID())
    for (const MDOperand &Part : drop_begin(Id->operands()))
      if (const auto *Start = dyn_cast<DILocation>(Part))
        return Start;
  const BasicBlock *Latch = L.getLoopLatch();
  return Latch ? Latch->getTerminator()->getDebugLoc().get() : nullptr;
}

/// The copies that the unroller said it made of the loop at \p Start, or 1.
static int64_t remarkedCopies(const Recorder &R, const DILocation &Start) {
  int64_t Most = 1;
  for (auto [Where, Copies] : R.RemarkedLoops)
    if (const Place &P = R.Writer.Log.Places[Where];
        P.Line == Start.getLine() && P.Column == Start.getColumn())
      Most = std::max(Most, Copies);
  return Most;
}

static bool hasCostlyTripCount(Loop &L, const SCEV *Taken, LoopAnalyses &A) {
  const SCEV *Trips = A.SE.getAddExpr(Taken, A.SE.getOne(Taken->getType()));
  return SCEVExpander(A.SE, "unused")
      .isHighCostExpansion(Trips, &L, A.preferences(L).SCEVExpansionBudget,
                           &A.TTI, L.getLoopPredecessor()->getTerminator());
}

/// For a loop that no pragma holds, and that has one copy of its body.
static Reason whyRolled(Loop &L, LoopAnalyses &A) {
  UnrollCostEstimator Cost = A.cost(L);
  BasicBlock *Latch = L.getLoopLatch();
  if (!Cost.canUnroll() || Cost.NumInlineCandidates || !Latch ||
      !L.getLoopPredecessor())
    return Reason::UnrollDeclined;
  TargetTransformInfo::UnrollingPreferences Preferences = A.preferences(L);
  if (Cost.getUnrolledLoopSize(Preferences, 2) > Preferences.PartialThreshold)
    return Reason::UnrollAtThreshold;
  if (A.SE.getSmallConstantTripCount(&L))
    return Reason::UnrollDeclined;
  if (!Cost.ConvergenceAllowsRuntime)
    return Reason::UnrollConvergent;
  const SCEV *Taken = A.SE.getExitCount(&L, Latch);
  if (!L.getExitingBlock())
    return Reason::UnrollSeveralExits;
  if (isa<SCEVCouldNotCompute>(Taken))
    return Reason::UnrollUnknownTrips;
  return hasCostlyTripCount(L, Taken, A) ? Reason::UnrollCostlyTrips
                                         : Reason::UnrollDeclined;
}

void Explainer::explainLoops(Function &F) {
  if (hasSingleElement(F))
    return;
  LoopAnalyses A(F, TM);
  Ledger &Log = R.Writer.Log;
  // A loop that was unrolled has a second one for the trips left over.
  SmallPtrSet<const DILocation *, 8> Seen;
  for (Loop *L : A.LI.getLoopsInPreorder()) {
    const DILocation *Start = placeOf(*L);
    if (!Start || !Seen.insert(Start).second)
      continue;
    TargetTransformInfo::UnrollingPreferences Preferences = A.preferences(*L);
    Decision D;
    D.Where = R.Writer.place(Start);
    D.Name = Log.intern(F.getName());
    D.Limit = Preferences.PartialThreshold;
    // The unroller marks its own work as done as `#pragma unroll 1` would.
    bool IsDone = hasUnrollTransformation(L) & TM_Disable;
    bool IsPinned = R.PinnedLoops.contains(R.Writer.sourcePosition(Start));
    D.Value = remarkedCopies(R, *Start);
    if (IsDone && !IsPinned && D.Value == 1 && L->getLoopLatch() &&
        is_contained(Log.passes(R.node(L->getLoopLatch()->getTerminator())),
                     "loop-unroll"))
      D.Value = 0;
    if (IsPinned || (IsDone && D.Value == 1))
      D.Why = Reason::UnrollAsAsked;
    else if (D.Value == 1)
      D.Why = whyRolled(*L, A);
    else
      D.Why = D.Value >= Preferences.DefaultUnrollRuntimeCount
                  ? Reason::UnrollAtMostCopies
                  : Reason::UnrollAtThreshold;
    Log.Decisions.push_back(D);
  }
}

} // namespace gestell
