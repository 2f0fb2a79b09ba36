// Turns each decision that can matter to a kernel's time into a variant.

#include "Candidates.h"
#include "Choice.h"
#include "Gains.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Correlate/RolledLoops.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

namespace gestell::search {

using Variants = std::vector<Variant>;

static Override partialLimit(unsigned Threshold) {
  return {&change::UnrollLimit, "-unroll-partial-threshold", Threshold};
}

static Override fullLimit(unsigned Threshold) {
  return {&change::UnrollLimit, "-unroll-threshold", Threshold};
}

Override generousUnrolling() { return fullLimit(4000); }

static Variant both(Variant First, const Variant &Second) {
  First.add(Second);
  return First;
}

static Override skipping(StringRef Pass) {
  return {&change::SkipPass, Pass.str()};
}

static Override registerCap(unsigned Most) {
  return {&change::PtxasFlag, text("--maxrregcount={0}", Most), Most};
}

static Override registerUse(unsigned Level) {
  return {&change::PtxasFlag, text("--register-usage-level={0}", Level)};
}

namespace {

/// A loop of the source, by its costliest loop in the SASS.
struct CostlyLoop {
  SourceLine Place;
  unsigned Index = 0;
  double Share = 0;
};

} // namespace

/// A loop with less of the time could not gain enough for a note.
constexpr double LeastShare = 0.05;

static double shareOfLoop(const KernelFacts &Facts, unsigned Index) {
  const Estimate &Cost = estimateOf(Facts);
  return Cost.microsecondsOfLoop(Index) / Cost.microseconds();
}

/// The loops that are worth a change, the costliest first.
static std::vector<CostlyLoop> costlyLoops(const TracedKernel &K) {
  const KernelFacts &Facts = *K.Facts;
  std::vector<CostlyLoop> All;
  for (unsigned Index : llvm::seq<unsigned>(Facts.loops().size()))
    if (double Share = shareOfLoop(Facts, Index); Share > 0)
      if (auto Rolled = rolledLoopOf(Facts, *K.History.Log, Index))
        All.push_back({Rolled->Place, Index, Share});
  llvm::stable_sort(All, [](const CostlyLoop &A, const CostlyLoop &B) {
    return A.Share > B.Share;
  });
  llvm::MapVector<LoopKey, CostlyLoop, std::map<LoopKey, unsigned>> ByPlace;
  for (const CostlyLoop &L : All)
    if (auto [Known, IsNew] = ByPlace.insert({keyOf(L.Place), L}); !IsNew)
      Known->second.Share += L.Share;
  std::vector<CostlyLoop> Costly;
  llvm::copy_if(llvm::make_second_range(ByPlace), std::back_inserter(Costly),
                [](const CostlyLoop &L) { return L.Share >= LeastShare; });
  return Costly;
}

/// The trips that the estimate saw a loop make each time that it was entered.
static double tripsOf(const KernelFacts &Facts, const Loop &L) {
  const ControlFlow &Flow = Facts.flow();
  const Block &Header = Flow.block(L.Header);
  double Entries =
      Header.Dominator == NoIndex
          ? 1
          : estimateOf(Facts).executions(Flow.block(Header.Dominator).Begin);
  return estimateOf(Facts).executions(Header.Begin) / std::max(Entries, 1e-3);
}

static void addLoopDecisions(const KernelFacts &Facts,
                             ArrayRef<CostlyLoop> Loops, Variants &Out) {
  // More instructions than this overflow the instruction cache.
  constexpr double MostInstructions = 8192;
  constexpr unsigned MostInner = 3;
  unsigned Inner = 0;
  for (const CostlyLoop &Costly : Loops) {
    const Loop &L = Facts.loops()[Costly.Index];
    bool IsInner = llvm::none_of(L.Children, [&](unsigned Child) {
      return llvm::any_of(
          Loops, [&](const CostlyLoop &Other) { return Other.Index == Child; });
    });
    if (IsInner && ++Inner > MostInner)
      continue;
    if (L.Size * tripsOf(Facts, L) <= MostInstructions)
      Out.push_back(unrollChange(Costly.Place, Unrolling::InFull));
    unsigned Copies = Facts.loopFacts(Costly.Index).Unroll.value_or(1);
    if (IsInner)
      for (unsigned Wanted : {8, 4, 2, 1})
        if (L.Size * Wanted <= MostInstructions * Copies &&
            (Wanted > 1 || Copies > 1))
          Out.push_back(unrollChange(Costly.Place, Wanted));
    // ptxas keeps more loads in flight only if it may use more registers.
    if (IsInner && Inner == 1)
      Out.push_back(both(unrollChange(Costly.Place, 8), registerCap(64)));
  }
}

/// The loops that LLVM left and ptxas unrolled in full, which is too late for
/// LLVM to fold their constants or to keep their arrays in registers.
static std::vector<SourceLine> loopsThatPtxasUnrolled(const TracedKernel &K) {
  const KernelFacts &Facts = *K.Facts;
  std::set<LoopKey> InSass;
  for (unsigned Index : llvm::seq<unsigned>(Facts.loops().size()))
    if (auto Rolled = rolledLoopOf(Facts, *K.History.Log, Index))
      InSass.insert(keyOf(Rolled->Place));
  constexpr size_t Most = 3;
  std::vector<SourceLine> Gone;
  for (const RolledLoop &L : rolledLoopsOf(Facts, *K.History.Log))
    if (Gone.size() < Most && !InSass.count(keyOf(L.Place)))
      Gone.push_back(L.Place);
  return Gone;
}

/// The limits reach many loops at once, and those that have no place.
static void addUnrollLimits(Variants &Out) {
  Override CostlyCount{&change::UnrollLimit, "-scev-cheap-expansion-budget",
                       200};
  Override SeveralExits{&change::UnrollLimit, "-unroll-runtime-multi-exit", 1};
  llvm::append_values(Out, CostlyCount, partialLimit(300), partialLimit(1200),
                      fullLimit(600), generousUnrolling(),
                      both(CostlyCount, partialLimit(300)),
                      both(SeveralExits, partialLimit(300)),
                      Override{&change::UnrollLimit, "-unroll-count", 4},
                      Override{&change::UnrollLimit, "-unroll-count", 8},
                      both(partialLimit(300), skipping("loop-reduce")));
}

static void addInlining(const KernelFacts &Facts, const Ledger &Log,
                        Variants &Out) {
  const Kernel &K = Facts.kernel();
  Variant All;
  for (const Instruction &I : K.Instructions) {
    unsigned Routine = K.routineCalledBy(I);
    if (Routine == NoIndex || estimateOf(Facts).executions(I.index()) == 0)
      continue;
    const std::string &Callee = K.Subroutines[Routine].Name;
    if (llvm::any_of(Log.Decisions,
                     [&](const Decision &D) {
                       return D.Why == Reason::CalleeTooLarge &&
                              Log.string(D.Name) == Callee;
                     }) &&
        All.add(Override{&change::Inline, Callee}))
      Out.push_back(Override{&change::Inline, Callee});
  }
  if (All.empty())
    return;
  Override Limit{&change::InlineLimit, "-inline-threshold", 10000};
  llvm::append_values(Out, All, Limit, both(Limit, fullLimit(2000)));
}

/// The optional passes behind the functions that run, by the time of the
/// instructions that each touched.
static std::vector<StringRef> passesThatMatter(const KernelFacts &Facts,
                                               const Ledger &Log) {
  std::vector<NodeId> Roots, Renumbered;
  std::map<StringRef, double> Times;
  std::set<unsigned> Functions;
  for (unsigned Inst : llvm::seq<unsigned>(Facts.instructions().size())) {
    const PtxStatement *S = Facts.ptxOf(Inst);
    if (!S || !S->Node || *S->Node >= Log.Nodes.size() ||
        estimateOf(Facts).executions(Inst) == 0)
      continue;
    Functions.insert(S->Function);
    for (StringRef Pass : Log.passes(*S->Node))
      Times[Pass] += estimateOf(Facts).microseconds(Inst);
  }
  // A pass may have changed only what ptxas later folded into something else.
  const PtxModule &Ptx = *Facts.ptx();
  for (unsigned Function : Functions)
    for (const PtxStatement &S : Ptx.statements(Ptx.Functions[Function]))
      if (S.Node && *S.Node < Log.Nodes.size())
        Roots.push_back(*S.Node);
  Ledger Own = Log.slice(Roots, Renumbered);
  llvm::StringSet<> InLlvm;
  for (const Step &S : Own.Steps)
    if (llvm::is_contained({Phase::Optimizer, Phase::CodeGen, Phase::Machine},
                           S.When))
      InLlvm.insert(Own.string(S.Pass));

  std::vector<StringRef> Passes;
  for (const Step &S : Log.Steps)
    if (StringRef Pass = Log.string(S.Pass);
        // Without these, variables stay in memory and calls stay calls.
        InLlvm.erase(Pass) && isOptional(Pass) && Pass != "inline" &&
        roleOf(Pass) != PassRole::Promoter)
      Passes.push_back(Pass);
  llvm::stable_sort(Passes, [&](StringRef A, StringRef B) {
    return std::pair(roleOf(A) != PassRole::Enabler, Times[A]) >
           std::pair(roleOf(B) != PassRole::Enabler, Times[B]);
  });
  return Passes;
}

static void addPtxasOptions(const Kernel &K, Variants &Out) {
  llvm::append_values(Out, registerCap(64), registerUse(10), registerUse(0),
                      Override{&change::PtxasFlag, "--opt-level=1"});
  // A cap is also a target, which ptxas fills if it can gain by that.
  if (K.Registers > 32U)
    Out.push_back(registerCap(32));
  if (K.Registers > 56U)
    Out.push_back(registerCap(128));
}

/// A parameter is read from constant memory too, but at a fixed address.
static bool isIndexedConstant(const Instruction &I) {
  return I.space() == Space::Constant &&
         I.Uses.size() > size_t(I.isPredicated());
}

static void addLowerings(const KernelFacts &Facts, Variants &Out) {
  auto Runs = [&](auto Holds) {
    return llvm::any_of(Facts.instructions(), [&](const Instruction &I) {
      return estimateOf(Facts).executions(I.index()) > 0 && Holds(I);
    });
  };
  if (Runs([](const Instruction &I) { return I.isAtomic(); }) &&
      Runs([](const Instruction &I) { return I.is("MEMBAR"); }))
    Out.push_back(Override{&change::RelaxAtomics});
  if (Runs([](const Instruction &I) {
        return I.space() == Space::Shared || I.space() == Space::Local ||
               isIndexedConstant(I);
      }))
    Out.push_back(Override{&change::ShortPointers});
}

Variants firstCandidates(const Trials &Of) {
  const KernelFacts &Facts = *Of.original().Facts;
  const Ledger *Log = Of.original().History.Log;
  Variants Out = {Override{&change::Nvcc}};
  if (!Log || !Facts.ptxFunction()) {
    addPtxasOptions(Facts.kernel(), Out);
    return Out;
  }
  std::vector<CostlyLoop> Loops = costlyLoops(Of.original());
  addLoopDecisions(Facts, Loops, Out);
  std::vector<SourceLine> Late = loopsThatPtxasUnrolled(Of.original());
  for (const SourceLine &Loop : Late)
    Out.push_back(unrollChange(Loop, Unrolling::InFull));
  addInlining(Facts, *Log, Out);
  addLowerings(Facts, Out);
  addPtxasOptions(Facts.kernel(), Out);
  // An array that a cheap loop indexes stays in memory for the costly code too.
  auto Matters = [&](unsigned Loop) {
    return shareOfLoop(Facts, Loop) >= LeastShare ||
           Facts.kernel().StackBytes > 0U;
  };
  if (!Loops.empty() || !Late.empty() ||
      llvm::any_of(llvm::seq<unsigned>(Facts.loops().size()), Matters)) {
    addUnrollLimits(Out);
    Out.push_back(Override{&change::DropNoUnroll});
  }
  std::vector<StringRef> Passes = passesThatMatter(Facts, *Log);
  llvm::append_range(Out, llvm::map_range(Passes, skipping));
  if (llvm::is_contained(Passes, "loop-unroll") &&
      llvm::is_contained(Passes, "loop-reduce"))
    Out.push_back(both(skipping("loop-unroll"), skipping("loop-reduce")));
  return Out;
}

/// A broad change may be faster only for what it makes an unroller do.
static void addNarrowed(const Trials &Of, const Trial &Broad, Variants &Out) {
  std::vector<Override> Differences = Of.ownLoops().changesTo(Broad.Loops);
  const SourceFiles *Sources = Of.original().History.Sources;
  llvm::erase_if(Differences, [&](const Override &C) {
    return Sources && Sources->isToolchainHeader(C.Place.File);
  });
  Variant All, Costly;
  for (const Override &C : Differences)
    All.add(C);
  for (const CostlyLoop &L : costlyLoops(Of.original()))
    for (const Override &C : Differences)
      if (isSamePlace(C.Place, L.Place)) {
        Costly.add(C);
        Out.push_back(C);
      }
  // With few loops, any one of them may have the whole gain.
  constexpr size_t Few = 3;
  if (Differences.size() <= Few)
    llvm::append_range(Out, Differences);
  llvm::append_values(Out, Costly, All);
}

Variants secondCandidates(const Trials &Of) {
  constexpr size_t MostNarrowed = 3, MostPaired = 4;
  Variants Out;
  std::vector<const Trial *> Faster = fasterTrials(Of, Grid::Given);
  if (Faster.empty())
    return Out;
  size_t Narrowed = 0;
  for (const Trial *T : Faster)
    if (!T->Changes.settings().CompileFlags.empty() &&
        llvm::none_of(T->Changes.changes(), unrollsOneLoop) &&
        isHalfOf(Of.speedup(*T), Of.speedup(*Faster.front())) &&
        ++Narrowed <= MostNarrowed)
      addNarrowed(Of, *T, Out);

  const Trial *Lead = bestSingleCause(Of, Grid::Given);
  if (!Lead)
    return Out;
  Variants Partners;
  for (const Trial *T : Faster)
    if (Partners.size() < MostPaired && T->Changes.changes().size() == 1 &&
        !T->Changes.has(change::Nvcc) && T->Gave != Lead->Gave)
      if (const Override &C = T->Changes.changes().front();
          !overlaps(Lead->Changes, C) &&
          llvm::none_of(Partners,
                        [&](const Variant &V) { return overlaps(V, C); }))
        Partners.push_back(C);
  if (!Lead->Changes.has(change::PtxasFlag))
    Partners.push_back(registerCap(64));
  for (const Variant &Partner : Partners)
    Out.push_back(both(Lead->Changes, Partner));
  return Out;
}

} // namespace gestell::search
