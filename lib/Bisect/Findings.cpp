// A finding in a compile that was not watched gets the pass after which it
// first shows. That pass may only have uncovered it, so the culprit is
// inferred, and a pass whose job is to uncover things is never named.

#include "PassRuns.h"
#include "gestell/Report/Kinds.h"
#include "gestell/Wording/Differences.h"

using namespace gestell;
using namespace gestell::bisect;

static unsigned countOfKind(const KernelReport &K, Kind What) {
  return llvm::count_if(K.Findings,
                        [&](const Finding &F) { return F.What == What; });
}

static bool deservesBisection(const Finding &F, const KernelReport &K) {
  // With no lines, a cut compile cannot tell two findings of a kind apart.
  return F.isWarning() && F.Cause.Pass.empty() &&
         (F.Cause.Where == Stage::Unknown ||
          F.Cause.Sure == Confidence::Inferred) &&
         !hasTrait(F.What, trait::AccessPattern | trait::ShownByUnrolling) &&
         countOfKind(K, F.What) == 1;
}

static void bisectFinding(Finding &F, const KernelReport &K,
                          ArrayRef<PassRun> Runs, const Recompiler &Side) {
  std::optional<size_t> First =
      firstThatShows(Runs.size(), [&](size_t Index) -> std::optional<bool> {
        Side.progress(
            text("bisecting {0}: at {1}", K.Demangled, Runs[Index].Pass));
        std::optional<Report> Cut = llvm::expectedToOptional(
            Side.compile(cutShort(Side, K, Runs[Index].Number)));
        if (!Cut)
          return std::nullopt;
        return llvm::any_of(Cut->Kernels, [&](const KernelReport &Each) {
          return Each.Name == K.Name && countOfKind(Each, F.What);
        });
      });
  if (!First || *First == 0)
    return;
  const PassRun &Guilty = Runs[*First];
  if (uncoversFindings(Guilty.Pass))
    return;
  F.Cause = difference::originFor(difference::AppearsHere(), Stage::Llvm,
                                  Confidence::Inferred, Guilty.Pass);
  Experiment &Before = F.Experiments.emplace_back();
  Before.Change = render(difference::CutShort(Runs[*First - 1].Number));
  Before.Removed = Before.Proof = true;
}

void gestell::bisectFindings(Report &R, const DriverOptions &Options,
                             const ToolchainOptions &Tools) {
  if (Options.Experiments == 0U || Options.Reduce)
    return;
  for (KernelReport &K : R.Kernels) {
    auto Deserves = [&](const Finding &F) { return deservesBisection(F, K); };
    if (inputOf(R, K).Compiler != "clang" ||
        llvm::is_contained(K.Stages, "llvm") ||
        llvm::none_of(K.Findings, Deserves))
      continue;
    Recompiler Side({K.Input, Options, Tools}, R);
    if (!Side.canCompile(K))
      continue;
    std::vector<PassRun> Runs = passRunsOf(Side, K);
    for (Finding &F : llvm::make_filter_range(K.Findings, Deserves))
      bisectFinding(F, K, Runs, Side);
  }
}
