// --reduce: shrinks the IR behind one finding to a lit test and a bug report.

#include "BugReport.h"
#include "gestell/Wording/Phrases.h"

namespace gestell::reduce {
namespace {

struct Subject {
  const TracedKernel *Of = nullptr;
  unsigned Index = 0;

  const Finding &finding() const { return Of->Observations[Index].Found; }
};

Expected<Subject> costliest(ArrayRef<TracedKernel *> Kernels, Kind What) {
  Subject Best;
  std::vector<std::string> Others;
  auto Rank = [](const Finding &F) { return std::pair(F.Level, F.Cost); };
  for (const TracedKernel *E : Kernels)
    for (auto [Index, Seen] : llvm::enumerate(E->Observations)) {
      const Finding &F = Seen.Found;
      if (F.What == What && (!Best.Of || Rank(F) > Rank(Best.finding())))
        Best = {E, unsigned(Index)};
      else if (!llvm::is_contained(Others, spelling(F.What)))
        Others.push_back(spelling(F.What).str());
    }
  if (Best.Of)
    return Best;
  return failure("no kernel has a {0} finding to reduce; {1}", spelling(What),
                 Others.empty() ? "run without --reduce to see what there is"
                                : "there is " + listed(Others));
}

/// Runs on \p Test what its RUN line will, and gives the finding that meets its
/// expectation, or NoIndex.
Expected<unsigned> rehearse(StringRef Test, Oracle &Judge, Replay &Into,
                            const Toolchain &Tools, ExperimentOptions Options) {
  Expected<unsigned> Index = Judge.examineFully(Test, Into);
  if (!Index || *Index == NoIndex)
    return Index;
  Recipe Compile = Judge.recipe();
  Compile.Ptx = Into.Text;
  Options.Budget = TestBudget;
  runExperiments(&Into.Traced, Compile, Tools, Options);
  const Origin &Cause = Into.Traced.Observations[*Index].Found.Cause;
  return Cause.Where == Judge.culprit().Where &&
                 Cause.Pass == Judge.culprit().Pass
             ? *Index
             : NoIndex;
}

Error writeFolder(StringRef Folder, Reduction Done, const Oracle &Judge,
                  const Toolchain &Tools) {
  std::vector<std::pair<std::string, std::string>> Files = {
      {TestName.str(), Done.Test.str()}};
  const Origin &Cause = Done.Reduced.Observations[Done.Index].Found.Cause;
  if (Cause.Where == Stage::Llvm) {
    Expected<std::string> OfPass =
        passTest(Judge.recipe(), Done.Reduced.Code->Name, Cause, Tools);
    if (OfPass)
      Files.emplace_back("pass.ll", std::move(*OfPass));
    else
      Done.WhyNoPassTest = toString(OfPass.takeError());
  }
  Files.emplace_back("report.md", bugReport(Done, Judge, Tools));
  return writeTests(Folder, Files, Tools);
}

Error reduce(Subject Chosen, const Recipe &Compile, const Toolchain &Tools,
             const ExperimentOptions &Options, StringRef Folder) {
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  const Kernel &K = *Chosen.Of->Code;
  Expected<std::string> IR = isolateKernel(Compile, K.Name, Tools, *Scratch);
  if (!IR)
    return IR.takeError();
  // The candidates would push everything else out of the user's cache.
  ToolchainOptions Uncached = Tools.options();
  Uncached.UseCache = false;
  Toolchain Forgetful(std::move(Uncached), Tools);
  Oracle Judge(*Chosen.Of, Chosen.Index,
               recipeForTest(Compile, *Scratch, Folder), Forgetful, *Scratch);
  if (Error E = Judge.calibrate(*IR))
    return E;
  if (Error E = createFolder(Folder))
    return E;
  Expected<Shrunk> Small =
      shrink(*IR,
             {[&](StringRef Candidate) { return Judge.holds(Candidate); },
              [&](StringRef Clean) { Judge.dropNeedlessFlags(Clean); },
              Options.Progress},
             Tools, *Scratch);
  if (!Small)
    return Small.takeError();

  // The oracle takes short cuts. If the full experiments disagree with it, go
  // back further each time.
  size_t Count = Small->Steps.size();
  for (size_t Back = 1; Back < 2 * Count; Back *= 2) {
    std::string Test = asLitTest(Small->Steps[Count - std::min(Back, Count)],
                                 Chosen.finding(), K.Target.name(), Judge);
    Replay Final;
    Expected<unsigned> Index = rehearse(Test, Judge, Final, Tools, Options);
    if (!Index)
      return Index.takeError();
    if (*Index != NoIndex)
      return writeFolder(Folder,
                         {*Chosen.Of, Chosen.finding(), Final.Traced, *Index,
                          Test, countInstructions(*IR), Small->CutShort},
                         Judge, Tools);
  }
  return failure("experiments on the IR alone name another culprit for the {0} "
                 "finding of {1}; settle it first, with --experiments={2}",
                 spelling(Chosen.finding().What), K.Name, TestBudget);
}

} // namespace
} // namespace gestell::reduce

llvm::Error gestell::reduceFinding(ArrayRef<TracedKernel *> Kernels, Kind What,
                                   const Recipe &Compile,
                                   const Toolchain &Tools,
                                   const ExperimentOptions &Options,
                                   StringRef Folder) {
  Expected<reduce::Subject> Chosen = reduce::costliest(Kernels, What);
  if (!Chosen)
    return Chosen.takeError();
  if (Error E = Tools.path(Tool::LlvmReduce).takeError())
    return E;
  return reduce::reduce(*Chosen, Compile, Tools, Options, Folder);
}
