// Shares out each kernel's replays among its findings, and runs them in rounds,
// so that many replays go through one call of nvdisasm.

#include "Fixes/Fixes.h"
#include "Search/Search.h"
#include "StockCommand.h"
#include "gestell/Wording/Replays.h"
#include <deque>

namespace gestell {

/// Runs one step of the searches to its end. Each kernel keeps \p Reserve of
/// its budget for what follows.
static void runStep(ArrayRef<FindingReplays *> Findings,
                    CulpritSearch::Step Now, const Replayer &Runs,
                    unsigned Reserve = 0) {
  while (true) {
    std::vector<Request> Batch;
    std::vector<size_t> Counts;
    for (FindingReplays *Each : Findings) {
      KernelReplays &Of = Each->kernel();
      std::vector<Variant> Round =
          Each->plan(Now, Of.Budget - std::min(Of.Budget, Reserve));
      assert(Round.size() <= Of.Budget && "a search overran its budget");
      Of.Budget -= Round.size();
      Counts.push_back(Round.size());
      for (Variant &Changes : Round)
        Batch.push_back({&Of, std::move(Changes)});
    }
    if (Batch.empty())
      return;
    std::vector<const Replay *> Results = Runs.run(Batch);
    ArrayRef<const Replay *> Rest = Results;
    for (auto [Each, Count] : llvm::zip(Findings, Counts)) {
      Each->learn(Rest.take_front(Count));
      Rest = Rest.drop_front(Count);
    }
  }
}

/// A command goes with the experiment whose code it gives.
static void addStockCommand(const FindingReplays &Done, const Replayer &Runs) {
  const CulpritSearch::Attempt *Proof = Done.proof();
  if (!Proof)
    return;
  auto Judged = [&](const Replay &Stock) {
    return judge(*Done.kernel().Original, Done.index(), Stock, Proof->sought());
  };
  StockProof Stock =
      stockCommand(Runs, Done.kernel(), Proof->Changes,
                   [&](const Replay &R) { return Judged(R).cures(); });
  Done.proofInReport().Command = Stock.Command;
  if (Finding &Found = Done.finding(); Stock.Other)
    Found.Experiments
        .emplace_back(describeExperiment(Stock.Changes.describe(), Found.What,
                                         Judged(*Stock.Other)))
        .Command = Stock.Command;
}

/// A replay that could not be made says nothing either way.
static void settleTrial(Finding &Found) {
  bool Tried = false, Gained = false;
  for (const Experiment &E : Found.Experiments) {
    Tried |= E.Ended == Outcome::Ran || E.Ended == Outcome::Unchanged;
    Gained |= E.Removed;
  }
  if (!Tried)
    return;
  Found.Level = Gained ? Severity::Warning : Severity::Note;
  // The cost was what the check hoped to gain.
  if (!Gained)
    Found.Cost = 0;
}

/// To force the decision that a pass missed is the cure itself. If that gains
/// nothing on the real launch, the pass was right.
static void settleMissedDecision(const FindingReplays &Done) {
  const CulpritSearch::Attempt *Proof = Done.proof();
  const Estimate &Cost = estimateOf(*Done.kernel().Original->Facts);
  Finding &Found = Done.finding();
  if (!Proof || !Done.conclusion().Cause.Missed || Proof->Verdict->Improves ||
      !Cost.isKnown() || !Cost.assumed().empty() || !Found.isWarning())
    return;
  Found.Level = Severity::Note;
  Found.Cost = 0;
  Found.Message += render(replay::YetNoFaster(Proof->Changes.describe()));
}

static unsigned defaultBudget(const TracedKernel &E) {
  constexpr unsigned ForEachWarning = 12, Most = 36;
  unsigned Warnings =
      llvm::count_if(llvm::seq(E.Observations.size()),
                     [&](size_t Index) { return E.deservesReplays(Index); });
  return std::min(Warnings * ForEachWarning, Most) +
         E.Questions.size() * ForEachWarning;
}

namespace {

/// Some kernels, whose replays stay in memory until all of them are settled.
struct Batch {
  std::deque<KernelReplays> Replayed;
  std::deque<FindingReplays> All;
  std::vector<FindingReplays *> Warnings, Notes;
  size_t Instructions = 0;

  void add(TracedKernel &K, const Replayer &Runs);
  bool isFull(const ExperimentOptions &Options) const;
};

} // namespace

void Batch::add(TracedKernel &K, const Replayer &Runs) {
  const std::optional<unsigned> &Budget = Runs.Options.Budget;
  KernelReplays &Of = Replayed.emplace_back();
  Of.Original = &K;
  Of.Budget = Budget.value_or(defaultBudget(K));
  Instructions += K.Code->Instructions.size();
  for (size_t Index = 0; Index != K.Observations.size(); ++Index)
    if (Of.Budget && (K.deservesReplays(Index) || Budget))
      (K.deservesReplays(Index) ? Warnings : Notes)
          .push_back(&All.emplace_back(Of, Index, Runs));
}

/// Each round of a batch starts nvdisasm, so small kernels go many at a time.
bool Batch::isFull(const ExperimentOptions &Options) const {
  constexpr size_t LeastKernels = 8, EnoughInstructions = 6000;
  return Replayed.size() >= LeastKernels &&
         (Options.Search || Instructions >= EnoughInstructions);
}

static void experimentOn(Batch &Now, const Replayer &Runs,
                         fixes::FixSearch &Fixes, fixes::EditCompiler &Edits,
                         std::vector<std::string> &Remarks) {
  const std::optional<unsigned> &Budget = Runs.Options.Budget;
  auto Kernels = llvm::to_vector(llvm::make_pointer_range(Now.Replayed));
  if (Runs.Options.Search)
    Runs.inParallel(Kernels.size(),
                    [&](size_t Index) { Runs.isolate(*Kernels[Index]); });

  // A search would use up any budget, so it leaves some for fixes and notes.
  constexpr unsigned KeptFromSearch = 4;
  unsigned Reserve =
      Budget ? std::min(*Budget / 3, 3 * KeptFromSearch) : KeptFromSearch;
  for (const std::vector<FindingReplays *> *Findings :
       {&Now.Warnings, &Now.Notes}) {
    // A budget that the user gave goes to proofs first.
    std::future<void> Early =
        Fixes.startEarly(ArrayRef(*Findings).take_front(Budget ? 0 : SIZE_MAX));
    runStep(*Findings, CulpritSearch::Step::Suspects, Runs);
    bool MoreToDo = Runs.Compile.FromSource ||
                    (Findings == &Now.Warnings && !Now.Notes.empty());
    runStep(*Findings, CulpritSearch::Step::OtherPasses, Runs,
            MoreToDo ? Reserve : 0);
    Early.get();
    Fixes.finish(*Findings);
  }
  if (!Budget)
    llvm::erase_if(Now.Warnings, [](const FindingReplays *Each) {
      return Each->finding().What != Kind::Query;
    });
  runStep(Now.Warnings, CulpritSearch::Step::Enablers, Runs);
  for (const FindingReplays &Done : Now.All)
    addStockCommand(Done, Runs);
  for (const FindingReplays &Done : Now.All)
    if (Done.observation().NeedsTrial)
      settleTrial(Done.finding());
    else
      settleMissedDecision(Done);
  if (Runs.Options.Search)
    search::searchKernels(Kernels, Runs, Edits, Remarks);
  for (const KernelReplays *Of : Kernels)
    Of->Original->rank();
  fixes::checkTogether(Kernels, Edits);

  for (const KernelReplays *Of : Kernels) {
    llvm::stable_sort(Of->Original->Variants,
                      [](const VariantReport &A, const VariantReport &B) {
                        return std::pair(!A.Estimated, A.Estimated) <
                               std::pair(!B.Estimated, B.Estimated);
                      });
    Of->Original->publish();
    if (Of->Unfaithful)
      Remarks.push_back(
          render(replay::NoneCounts(Of->Original->Code->Name, Of->Unfaithful)));
  }
}

std::vector<std::string> runExperiments(ArrayRef<TracedKernel *> Kernels,
                                        const Recipe &Compile,
                                        const Toolchain &Tools,
                                        const ExperimentOptions &Options) {
  Replayer Runs(Compile, Tools, Options);
  fixes::EditCompiler Edits(Kernels, Runs);
  fixes::FixSearch Fixes(Runs, Edits);
  std::deque<Batch> Batches;
  for (TracedKernel *K : Kernels)
    (Batches.empty() || Batches.back().isFull(Options) ? Batches.emplace_back()
                                                       : Batches.back())
        .add(*K, Runs);
  // All edits are known before the first is compiled, so that they can share
  // that compile.
  for (const Batch &Each : Batches) {
    Fixes.choose(Each.Warnings);
    Fixes.choose(Each.Notes);
  }
  std::vector<std::string> Remarks;
  for (; !Batches.empty(); Batches.pop_front())
    experimentOn(Batches.front(), Runs, Fixes, Edits, Remarks);
  return Remarks;
}

} // namespace gestell
