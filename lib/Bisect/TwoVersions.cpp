// Two versions of clang run nearly the same passes. Their lists are lined up,
// and both compiles are cut short at the same place, so that each step of the
// bisection compares like with like.

#include "PassRuns.h"
#include "Proofs.h"
#include "gestell/Compare/Subsequence.h"
#include "gestell/Correlate/PassRoles.h"
#include <future>

using namespace gestell;
using namespace gestell::bisect;

namespace {
/// The limits of both sides, once a pass has run on one or on both.
struct Cut {
  unsigned Old = 0;
  unsigned New = 0;
  std::string Pass;
};
} // namespace

static std::vector<Cut> lineUp(ArrayRef<PassRun> Old, ArrayRef<PassRun> New) {
  Symbols Numbers;
  std::vector<unsigned> Before, After;
  for (const PassRun &Run : Old)
    Before.push_back(Numbers[Run.Pass]);
  for (const PassRun &Run : New)
    After.push_back(Numbers[Run.Pass]);
  std::vector<Cut> Cuts(1);
  size_t Next = 0;
  auto AddNewUpTo = [&](size_t End) {
    for (; Next < End; ++Next)
      Cuts.push_back({Cuts.back().Old, New[Next].Number, New[Next].Pass});
  };
  for (auto [Run, Partner] :
       llvm::zip_equal(Old, commonSubsequence(Before, After))) {
    if (Partner != NoIndex)
      AddNewUpTo(Partner);
    Cuts.push_back({Run.Number,
                    Partner == NoIndex ? Cuts.back().New : New[Next++].Number,
                    Run.Pass});
  }
  AddNewUpTo(New.size());
  return Cuts;
}

/// A pass that does harm is proved guilty by its absence from NEW alone.
static bool isCuredWithout(KernelDiff &K, const std::string &Pass,
                           const Recompiler &Old, const Recompiler &New) {
  if (!New.isWatched(*K.New) || !isOptional(Pass) ||
      !llvm::is_contained(New.input(*K.New).Passes, Pass))
    return false;
  Rerun Again(Old, Old.optionsFor(K.Old), New,
              New.optionsFor(K.New, "-gestell-skip=" + Pass));
  const KernelDiff *Left = Again.kernel(K.Name);
  Experiment &E = recordReplay(K, difference::WithoutOnOneSide(Pass, 1), Left);
  // A kernel that is ruined hides a finding too.
  return E.Proof = E.Removed =
             Left && !showsAgain(K, *Left) && Left->Regressions.empty();
}

void bisect::proveByBisection(KernelDiff &K, const Recompiler &Old,
                              const Recompiler &New) {
  auto OldRuns =
      std::async(std::launch::async, [&] { return passRunsOf(Old, *K.Old); });
  std::vector<PassRun> After = passRunsOf(New, *K.New), Before = OldRuns.get();
  if (Before.empty() || After.empty())
    return;
  std::vector<Cut> Cuts = lineUp(Before, After);
  std::optional<Experiment> Shown;
  std::optional<size_t> First =
      firstThatShows(Cuts.size(), [&](size_t Index) -> std::optional<bool> {
        const Cut &At = Cuts[Index];
        New.progress(text("bisecting {0}: at {1}", K.Demangled, At.Pass));
        Rerun Again(Old, cutShort(Old, *K.Old, At.Old), New,
                    cutShort(New, *K.New, At.New));
        const KernelDiff *Left = Again.kernel(K.Name);
        if (!Left)
          return std::nullopt;
        if (!showsAgain(K, *Left))
          return false;
        Shown = recordReplay(K, difference::BothCutShort(At.Old, At.New), Left);
        K.Experiments.pop_back();
        return true;
      });
  if (!First)
    return;
  if (Shown)
    K.Experiments.push_back(*Shown);
  const std::string &Pass = Cuts[*First].Pass;
  // A ledger shows checks more than line tables do, so one side alone may see a
  // finding that both have.
  if (!Pass.empty() && uncoversFindings(Pass) &&
      !(K.Time && K.Time->isSlower()) && K.Regressions.front().Found)
    return;
  if (Pass.empty())
    return assignCause(K, difference::originFor(difference::GapFromTheStart(),
                                                Stage::Llvm,
                                                Confidence::Inferred));
  assignCause(K, difference::originFor(difference::GapOpensHere(), Stage::Llvm,
                                       isCuredWithout(K, Pass, Old, New)
                                           ? Confidence::Confirmed
                                           : Confidence::Inferred,
                                       Pass));
}
