// Crosses the stages from the last, as the reports did, but by compiling.

#include "Proofs.h"
#include "gestell/Experiment/Capture.h"
#include "gestell/Wording/Replays.h"
#include "gestell/Wording/Timings.h"
#include <cmath>

using namespace gestell;
using namespace gestell::bisect;

Experiment &bisect::recordReplay(KernelDiff &K, const Message &Change,
                                 const KernelDiff *Result) {
  Experiment &E = K.Experiments.emplace_back();
  E.Change = render(Change);
  E.Ended = Result ? Outcome::Ran : Outcome::Failed;
  E.Result =
      render(!Result                                ? replay::CompilerFailed()
             : Result->Result == Verdict::Identical ? difference::SameSass()
             : Result->Time ? difference::TimesLeft(timeText(Result->Time->Old),
                                                    timeText(Result->Time->New))
                            : difference::StillDiffer());
  return E;
}

/// OLD's compile as far as the PTX, and NEW's from there on.
static CompileSetUp withPtxasOf(const Recompiler &New, CompileSetUp Old) {
  Old.Tools.Chosen[Tool::Ptxas] =
      llvm::expectedToOptional(New.Tools.path(Tool::Ptxas)).value_or("");
  Old.Options.PtxasFlags = New.SetUp.Options.PtxasFlags;
  return Old;
}

/// Says whether ptxas carries the difference.
static bool blamePtxas(KernelDiff &K, const Recompiler &Crossed,
                       const Recompiler &New) {
  Rerun Again(Crossed, Crossed.optionsFor(K.Old), New, New.optionsFor(K.New));
  const KernelDiff *Left = Again.kernel(K.Name);
  Experiment &E = recordReplay(K, difference::WithNewPtxas(), Left);
  E.Proof = E.Removed =
      Left && (Left->Result == Verdict::Identical ||
               (!K.Regressions.empty() && !showsAgain(K, *Left)));
  if (E.Proof)
    assignCause(K, difference::originFor(difference::PtxasCarriesIt(),
                                         Stage::Ptxas, Confidence::Confirmed));
  return E.Proof;
}

/// nvcc shows no pass. So where clang is the slower, the cause is the decision
/// that a search must turn to win back half of the loss.
static void proveBySearch(ArrayRef<KernelDiff *> Kernels,
                          const Recompiler &Clang,
                          const KernelReport *KernelDiff::*Side) {
  if (Kernels.empty())
    return;
  std::vector<const KernelReport *> Own;
  for (const KernelDiff *K : Kernels)
    Own.push_back(K->*Side);
  DriverOptions Options = Clang.optionsFor(Own);
  Options.Search = DefaultSearchBudget;
  Options.Progress = Clang.SetUp.Options.Progress;
  std::optional<Report> Searched =
      llvm::expectedToOptional(Clang.compile(Options));
  if (!Searched)
    return;
  for (KernelDiff *K : Kernels) {
    auto Same = llvm::find_if(Searched->Kernels, [&](const KernelReport &Each) {
      return Each.Name == (K->*Side)->Name;
    });
    if (Same == Searched->Kernels.end())
      continue;
    double Half = (1 - std::exp(-std::abs(gapOf(*K)))) / 2;
    const Finding *Best = nullptr;
    for (const Finding &F : Same->Findings)
      if (F.Metrics.count("faster_us") && F.Cost >= Half &&
          F.Cause.Where != Stage::Source &&
          (!Best || F.Cause.Sure > Best->Cause.Sure))
        Best = &F;
    if (!Best)
      continue;
    llvm::copy_if(Best->Experiments, std::back_inserter(K->Experiments),
                  [](const Experiment &E) { return E.Proof; });
    assignCause(*K, Best->Cause);
  }
}

static void proveOnTarget(ArrayRef<KernelDiff *> Kernels, const Recompiler &Old,
                          const Recompiler &New) {
  std::vector<KernelDiff *> Watched, SlowerInNew, SlowerInOld;
  for (KernelDiff *K : Kernels) {
    StringRef Before = Old.input(*K->Old).Compiler,
              After = New.input(*K->New).Compiler;
    if (Old.isWatched(*K->Old) && New.isWatched(*K->New))
      Watched.push_back(K);
    else if (Before == "clang" && After == "clang" && !K->Regressions.empty())
      proveByBisection(*K, Old, New);
    else if (!K->Time)
      continue;
    else if (Before == "nvcc" && New.isWatched(*K->New) && K->Time->isSlower())
      SlowerInNew.push_back(K);
    else if (After == "nvcc" && Old.isWatched(*K->Old) && K->Time->isFaster())
      SlowerInOld.push_back(K);
  }
  proveBySkipping(Watched, Old, New);
  proveBySearch(SlowerInNew, New, &KernelDiff::New);
  proveBySearch(SlowerInOld, Old, &KernelDiff::Old);
}

void gestell::proveCauses(ReportDiff &D, const CompileSetUp &OldSetUp,
                          const CompileSetUp &NewSetUp) {
  if (NewSetUp.Options.Experiments == 0U)
    return;
  Recompiler Old(OldSetUp, *D.Old), New(NewSetUp, *D.New);
  Recompiler Crossed(withPtxasOf(New, OldSetUp), *D.Old);
  std::map<StringRef, std::vector<KernelDiff *>> ByTarget;
  bool OtherPtxas = false;
  for (KernelDiff &K : D.Kernels) {
    if (!K.Cause || K.Cause->Sure == Confidence::Confirmed || !K.SameSource ||
        K.Result == Verdict::Identical || K.Old->Arch != K.New->Arch ||
        !Old.canCompile(*K.Old) || !New.canCompile(*K.New))
      continue;
    OtherPtxas =
        Old.Tools.version(Tool::Ptxas) != New.Tools.version(Tool::Ptxas) ||
        OldSetUp.Options.PtxasFlags != NewSetUp.Options.PtxasFlags;
    if (!OtherPtxas || !blamePtxas(K, Crossed, New))
      ByTarget[K.New->Arch].push_back(&K);
  }
  for (const auto &[Target, Kernels] : ByTarget)
    proveOnTarget(Kernels, OtherPtxas ? Crossed : Old, New);
}

void gestell::showCauses(ReportDiff &D, const CompileSetUp &OldSetUp,
                         const CompileSetUp &NewSetUp) {
  Recompiler Old(OldSetUp, *D.Old), New(NewSetUp, *D.New);
  for (KernelDiff &K : D.Kernels) {
    if (!K.Cause || K.Cause->Pass.empty())
      continue;
    Origin Cause = *K.Cause;
    SourceLine Place = K.Lines.empty() ? SourceLine() : K.Lines.front().Source;
    // NEW's run is shown, unless only OLD's did anything.
    for (auto [Side, Own] : {std::pair(&New, K.New), {&Old, K.Old}})
      if (Side->isWatched(*Own) && Cause.IRBefore == Cause.IRAfter)
        llvm::consumeError(Side->withRecipe(
            *Own, [&, Side = Side, Own = Own](const Recipe &Made) {
              showRun(Made, Side->Tools, Own->Name, Place, Cause);
              return Error::success();
            }));
    assignCause(K, std::move(Cause));
  }
}
