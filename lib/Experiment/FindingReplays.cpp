// Joins a finding's culprit search to real replays.

#include "FindingReplays.h"

namespace gestell {

static CulpritSearch::Options
searchOptions(const TracedKernel &K, unsigned Index, const Replayer &Runs) {
  CulpritSearch::Options How;
  How.What = K.Observations[Index].Found.What;
  How.HasLoops = !K.Facts->loops().empty();
  How.CanRun = [&Runs](const Variant &Changes) { return Runs.canRun(Changes); };
  if (const Ledger *Log = K.History.Log)
    for (const Step &S : llvm::reverse(Log->Steps))
      if (S.Pass && S.When != Phase::Mlir &&
          !llvm::is_contained(How.Passes, Log->string(S.Pass)))
        How.Passes.push_back(Log->string(S.Pass).str());
  return How;
}

FindingReplays::FindingReplays(KernelReplays &Of, unsigned Index,
                               const Replayer &Runs)
    : Of(Of), Index(Index),
      Search(trace(), searchOptions(*Of.Original, Index, Runs)) {}

std::vector<Variant> FindingReplays::plan(CulpritSearch::Step Now,
                                          unsigned Most) {
  std::vector<Variant> Round;
  bool IsOver =
      observation().NeedsTrial && Now != CulpritSearch::Step::Suspects;
  if (!Of.Unfaithful && !IsOver)
    for (const CulpritSearch::Attempt &A : Search.plan(Now, Most))
      Round.push_back(A.Changes);
  return Round;
}

void FindingReplays::learn(ArrayRef<const Replay *> Results) {
  if (Results.empty())
    return;
  TracedKernel &K = *Of.Original;
  std::vector<Experiment> &Reported = finding().Experiments;
  for (const Replay *Result : Results) {
    const CulpritSearch::Attempt &A = Search.attempts()[Recorded.size()];
    Judgement Verdict = judge(K, Index, *Result, A.sought());
    Recorded.push_back(Reported.size());
    Reported.push_back(
        describeExperiment(A.Changes.describe(), finding().What, Verdict));
    if (K.History.Debug)
      K.DebugLog +=
          text("{0}: replay for {1} at line {2}, {3}: {4}\n", K.Code->Name,
               spelling(finding().What), finding().Source.Line,
               Reported.back().Change, Reported.back().Result);
    Search.learn(std::move(Verdict));
  }
  const CulpritSearch::Attempt *Proof = proof();
  for (auto [A, Place] : llvm::zip_equal(Search.attempts(), Recorded))
    Reported[Place].Proof = &A == Proof;
  conclusion().Cause = Search.conclusion();
}

Experiment &FindingReplays::proofInReport() const {
  assert(proof() && "no replay confirmed the origin");
  return finding().Experiments[Recorded[proof() - Search.attempts().data()]];
}

} // namespace gestell
