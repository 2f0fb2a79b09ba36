// Runs the rounds of a search for several kernels at once, so that their
// variants share calls of nvdisasm.

#include "Search.h"
#include "Candidates.h"
#include "Findings.h"
#include "gestell/Wording/Search.h"
#include <deque>

namespace gestell::search {

namespace {
struct Planned {
  Trials *For;
  Variant Changes;
};
} // namespace

static void runBatch(ArrayRef<Planned> Batch, const Replayer &Runs) {
  std::vector<Request> Requests;
  for (const Planned &P : Batch)
    Requests.push_back({&P.For->kernel(), P.Changes});
  std::vector<Replay *> Results = Runs.compile(Requests);
  std::vector<std::pair<const Trials *, Code *>> Fresh;
  for (auto [P, Result] : llvm::zip_equal(Batch, Results))
    if (Code *New = P.For->record(P.Changes, *Result))
      Fresh.emplace_back(P.For, New);
  Runs.inParallel(Fresh.size(), [&](size_t Index) {
    Fresh[Index].first->estimate(*Fresh[Index].second);
  });
  for (const Planned &P : Batch)
    P.For->releaseSlower();
}

/// Compiles the variants that \p Propose gives for each kernel, as far as the
/// budget goes, of which each keeps \p Reserve.
static void runRound(std::deque<Trials> &All, const Replayer &Runs,
                     std::vector<Variant> (*Propose)(const Trials &),
                     unsigned Reserve) {
  // A batch is in memory at once: about a kilobyte for each instruction.
  constexpr size_t MostInstructions = 300000;
  std::vector<Planned> Round;
  for (Trials &Of : All) {
    std::vector<Variant> Wanted = Propose(Of);
    llvm::erase_if(Wanted, [&](const Variant &V) { return !Runs.canRun(V); });
    for (Variant &Changes : Of.admit(Wanted, Runs.Options.Search - Reserve))
      Round.push_back({&Of, std::move(Changes)});
  }
  for (ArrayRef<Planned> Rest = Round; !Rest.empty();) {
    size_t Count = 0;
    for (size_t Size = 0; Count != Rest.size() && Size < MostInstructions;)
      Size += Rest[Count++].For->original().Code->Instructions.size();
    runBatch(Rest.take_front(Count), Runs);
    Rest = Rest.drop_front(Count);
  }
}

void searchKernels(ArrayRef<KernelReplays *> Kernels, const Replayer &Runs,
                   fixes::EditCompiler &Compiler,
                   std::vector<std::string> &Remarks) {
  std::deque<Trials> All;
  for (KernelReplays *Of : Kernels)
    if (estimateOf(*Of->Original->Facts).isKnown())
      All.emplace_back(*Of);
    else
      Remarks.push_back(render(NoEstimate(Of->Original->Code->Name)));

  constexpr unsigned ShareOfSecondRound = 6;
  runRound(All, Runs, firstCandidates,
           Runs.Options.Search / ShareOfSecondRound);
  runRound(All, Runs, secondCandidates, 0);
  for (Trials &Of : All)
    Of.describe();
  reportGains(llvm::to_vector(llvm::make_pointer_range(All)), Runs, Compiler);
}

std::string listFix(TracedKernel &Of, const Message &Change,
                    const Replay &Result) {
  std::string Hash = Result.Code.codeSha256();
  VariantReport &Entry = listCode(Of, Hash, Change);
  if (Entry.Where == Stage::Unknown && Entry.Alike.empty()) {
    Entry.Where = Stage::Source;
    KernelFacts Facts(Result.Code, estimateOf(*Of.Facts).launch(),
                      Result.Made.Ptx, Result.Made.Sources);
    describeCost(estimateOf(Facts).microseconds(), estimateOf(Facts).isUnsure(),
                 Result.Code.Registers, Entry);
  }
  return Hash;
}

} // namespace gestell::search
