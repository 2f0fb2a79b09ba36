// Gives each gain its finding, its proof and its fix.

#include "Findings.h"
#include "../Fixes/Fixes.h"
#include "../StockCommand.h"
#include "Causes.h"
#include "Choice.h"
#include "Search.h"
#include "gestell/Cost/Gpu.h"
#include "gestell/Wording/Replays.h"
#include "gestell/Wording/Search.h"

namespace gestell::search {
namespace {

/// One gain, on its way into the report.
struct Reported {
  Trials *Of;
  Gain G;
  /// The finding, as an index into the kernel's.
  unsigned Index = NoIndex;
  fixes::Remedy Edit;

  TracedKernel &kernel() const { return Of->original(); }
  Finding &finding() const { return kernel().Observations[Index].Found; }
  Conclusion &conclusion() const { return kernel().Conclusions[Index]; }
  const KernelFacts &facts() const { return *Of->factsOn(G.Size); }
  /// \p Other's facts on the same launch.
  KernelFacts factsOf(const Replay &Other) const {
    return {Other.Code, estimateOf(facts()).launch(), Other.Made.Ptx,
            Other.Made.Sources};
  }
  double speedupOf(const Replay &Other) const {
    double Time = Other.Problem ? 0 : estimateOf(factsOf(Other)).microseconds();
    return Time > 0 ? G.Before / Time : 0;
  }
};

} // namespace

static std::string figure(double Value, unsigned Digits) {
  Value = toDigits(Value, Digits);
  std::string Text = text("{0:f3}", Value);
  return StringRef(Text).rtrim('0').rtrim('.').str();
}

static std::string ratio(double Speedup) {
  return figure(Speedup, Speedup < 2 ? 3 : 2);
}

static Message timesOf(double Before, double Speedup) {
  return Times(figure(Before, 3), figure(Before / Speedup, 3), ratio(Speedup));
}

static Message headlineOf(const Reported &R) {
  const Gain &G = R.G;
  Message Proviso =
      G.Size == Grid::Small
          ? OnSmallGrid(estimateOf(R.facts()).gpu().Multiprocessors)
      : G.Over   ? OnTopOf(G.Over->Changes.describe())
      : G.Doubt  ? G.Doubt
      : G.Unsure ? RestsOnData()
                 : Message();
  if (G.Cause.has(change::Nvcc))
    return FasterWithNvcc(ratio(G.speedup()), Proviso);
  return Faster(ratio(G.speedup()), G.Cause.describe(), Proviso);
}

static bool blamesCompiler(const Attribution &Cause) {
  return Cause.Where != Stage::Source && Cause.Where != Stage::Unknown;
}

static bool sharesCode(const Finding &A, const Finding &B) {
  return (A.Loop && A.Loop == B.Loop) ||
         llvm::any_of(A.Offsets, [&](uint32_t Offset) {
           return llvm::binary_search(B.Offsets, Offset);
         });
}

/// Whether the finding at \p Index accounts for \p Loss. It must be on the same
/// code, and have the same culprit or be gone from \p Faster.
static bool explains(const Reported &R, unsigned Index, const Finding &Loss,
                     const Replay &Faster) {
  const TracedKernel &K = R.kernel();
  const Observation &Seen = K.Observations[Index];
  const Conclusion &Known = K.Conclusions[Index];
  const Override &Lead = R.G.Cause.changes().front();
  if (!Known.Faster.empty() || !sharesCode(Seen.Found, Loss) ||
      Seen.Found.What == Kind::Query)
    return false;
  // A cheap finding may go by the way, as much does when a loop is unrolled.
  bool Costly = 2 * Seen.Found.Cost >= Loss.Cost;
  bool SameCulprit =
      Lead.is(change::Nvcc)
          ? Costly && blamesCompiler(Known.Cause)
          : isSameCulprit(Known.Cause.Where, Known.Cause.Pass, Lead);
  SameCulprit |=
      unrollsOneLoop(Lead) && (Known.Cause.isFor(reason::UnrollForbidden) ||
                               Known.Cause.isFor(reason::UnrollCountGiven));
  if (SameCulprit && Seen.Found.isWarning())
    return true;
  // nvcc may be rid of several faults, none of which is half the gain.
  if (Lead.is(change::Nvcc) && Seen.Found.isWarning() &&
      blamesCompiler(Known.Cause) && !Seen.NeedsTrial)
    return judge(K, Index, Faster).cures();
  // A small gain is no reason to give another culprit's warning a new one.
  if (Seen.Found.Level > R.G.Level)
    return false;
  // Any faster code counts as the cure of a finding that needs a trial.
  if (Seen.NeedsTrial)
    return SameCulprit && !Lead.is(change::Nvcc);
  return !R.G.Over && (SameCulprit || Costly) &&
         judge(K, Index, Faster).cures();
}

/// The costliest finding that explains \p Loss, or NoIndex.
static unsigned explanationOf(const Reported &R, const Finding &Loss,
                              const Replay &Faster) {
  auto All = llvm::seq<unsigned>(R.kernel().Observations.size());
  auto Found = llvm::find_if(
      All, [&](unsigned Index) { return explains(R, Index, Loss, Faster); });
  return Found == All.end() || R.G.Size != Grid::Given ? NoIndex : *Found;
}

static Experiment experimentOf(const Reported &R, const Message &Change,
                               const Replay &Result, double Speedup) {
  Judgement Verdict = judge(R.kernel(), R.Index, Result);
  Verdict.Microseconds.reset();
  // No instruction marks this kind, so there are none to count.
  if (R.finding().What == Kind::SlowLowering)
    Verdict.Before.Flagged = Verdict.After.Flagged = std::nullopt;
  Experiment E = describeExperiment(Change, R.finding().What, Verdict);
  if (Verdict.What == Judgement::Result::NotCounted)
    return E;
  E.Removed = isAsGood(Speedup, R.G.speedup());
  std::vector<Message> Parts = {timesOf(R.G.Before, Speedup)};
  if (!E.Price.empty() && !R.G.Over)
    Parts.push_back(replay::ToolSaid(E.Price));
  E.Result = E.Price = render(replay::List(Parts));
  return E;
}

/// Whether the kernel was compiled without the pass of \p Old, and that gave
/// little of the gain.
static bool isRefuted(const Reported &R, const Attribution &Old) {
  const Trial *Without = R.Of->find(Override{&change::SkipPass, Old.Pass});
  return Without && !Old.Missed &&
         !isHalfOf(R.Of->speedup(*Without), R.G.speedup());
}

/// Whether the search's cause takes the place of what a tracer concluded.
static bool outranks(const Reported &R, const Attribution &New,
                     const Attribution &Old) {
  if (!blamesCompiler(Old))
    return blamesCompiler(New) || Old.Sure != Confidence::Confirmed;
  return New.Sure > Old.Sure || isRefuted(R, Old);
}

/// Joins \p Cause to what was known of the finding. Says whether the faster
/// variant is now the proof.
static bool conclude(const Reported &R, Attribution Cause, bool IsNew) {
  Attribution &Known = R.conclusion().Cause;
  const Override &Lead = R.G.Cause.changes().front();
  bool ByNvcc = Lead.is(change::Nvcc);
  if (!IsNew && !ByNvcc && isSameCulprit(Known.Where, Known.Pass, Lead)) {
    // The tracer knows more of what that pass did.
    Known.Sure = std::max(Known.Sure, Cause.Sure);
    if (Known.Advice.empty() || unrollsOneLoop(Lead))
      Known.Advice = std::move(Cause.Advice);
    return true;
  }
  if (IsNew || outranks(R, Cause, Known)) {
    Known = std::move(Cause);
    return true;
  }
  if (!Cause.Pass.empty() && !ByNvcc &&
      !llvm::is_contained(Known.Enablers, Cause.Pass))
    Known.Enablers.push_back(Cause.Pass);
  return llvm::none_of(R.finding().Experiments,
                       [](const Experiment &E) { return E.Proof; });
}

/// Adds the faster variant to the finding's experiments.
static void recordGain(const Reported &R, const Replay &Faster,
                       const StockProof &Stock, bool IsProof) {
  const Gain &G = R.G;
  Experiment Own =
      experimentOf(R, G.Faster->Changes.describe(), Faster, G.speedup());
  Own.Proof = IsProof;
  Own.Command = IsProof ? Stock.Command : "";
  Own.CodeSha256 = G.Faster->Gave->Sha256;
  Own.OverSha256 = G.Over ? G.Over->Gave->Sha256 : "";
  std::vector<Experiment> &All = R.finding().Experiments;
  llvm::erase_if(All, [&](const Experiment &E) {
    return E.Change == Own.Change ||
           (IsProof && !E.Proof && !E.Command.empty());
  });
  for (Experiment &Earlier : All)
    if (IsProof && std::exchange(Earlier.Proof, false))
      Earlier.Command.clear();
  All.push_back(std::move(Own));
  if (IsProof && Stock.Other)
    All.emplace_back(experimentOf(R, Stock.Changes.describe(), *Stock.Other,
                                  R.speedupOf(*Stock.Other)))
        .Command = Stock.Command;
}

/// Whether the finding has a verified fix that gives the gain.
static bool isFixed(const Reported &R) {
  return llvm::any_of(R.kernel().Variants, [&](const VariantReport &V) {
    return V.CodeSha256 == R.finding().Remedy.CodeSha256 && V.Estimated &&
           isAsGood(R.G.Before / *V.Estimated, R.G.speedup());
  });
}

static std::vector<SourceLine> linesOf(const Finding &Found) {
  std::vector<SourceLine> Lines = Found.AlsoAt;
  Lines.push_back(Found.Source);
  return Lines;
}

/// Makes the finding of \p R, or finds it. \p Faster has source lines.
static void attach(Reported &R, const Replay &Faster, const Replayer &Runs) {
  TracedKernel &K = R.kernel();
  const Gain &G = R.G;
  KernelFacts Theirs = R.factsOf(Faster);
  Observation Loss = observeLoss(R.facts(), Theirs);
  Loss.Found.Cost = toDigits((G.Before - G.After) / R.Of->own().on(G.Size), 4);
  Message Difference =
      G.Over ? Message() : describeLoss(R.facts(), Theirs, Loss.Found);
  std::vector<SourceLine> Lines = linesOf(Loss.Found);
  double Cost = Loss.Found.Cost;

  R.Index = explanationOf(R, Loss.Found, Faster);
  bool IsNew = R.Index == NoIndex;
  TraceResult Traced = K.trace(Loss);
  if (IsNew) {
    R.Index = K.Observations.size();
    if (const Override &Lead = G.Cause.changes().front();
        unrollsOneLoop(Lead)) {
      Loss.Found.Source = Lead.Place;
      Loss.Found.AlsoAt.clear();
    }
    K.add(std::move(Loss), Traced);
  }
  Finding &Found = R.finding();
  Found.Message += (IsNew ? "" : "; ") + render(headlineOf(R));
  Found.Level = std::max(Found.Level, G.Level);
  Found.Cost = G.Size == Grid::Given ? Cost : 0;
  Found.Metrics["estimated_us"] = toDigits(G.Before, 4);
  Found.Metrics["faster_us"] = toDigits(G.After, 4);

  const Variant &Changes = G.Faster->Changes;
  StockProof Stock =
      stockCommand(Runs, R.Of->kernel(), Changes, [&](const Replay &Other) {
        return isAsGood(R.speedupOf(Other), G.speedup());
      });
  Attribution Cause = causeOf(*R.Of, G, Traced, Lines);
  if (Difference)
    Cause.Reasons.push_back(std::move(Difference));
  Cause.Advice = adviceFor(G.Cause, Runs.Compile, !Stock.Command.empty());
  recordGain(R, Faster, Stock, conclude(R, std::move(Cause), IsNew));

  R.conclusion().Faster = Changes;
  if (Runs.Compile.FromSource && K.language() == Language::Cuda &&
      !isFixed(R)) {
    FindingReplays Subject(R.Of->kernel(), R.Index, Runs);
    if (fixes::Site At(Subject, Runs); At.Definition)
      R.Edit = fixes::remediesForSlowLowering(At).front();
  }
}

static void recordFix(const Reported &R, const Replay &Result) {
  const Message &What = R.Edit.What;
  double Speedup = R.speedupOf(Result);
  Experiment Tried = experimentOf(R, replay::WithEdit(What), Result, Speedup);
  if (Tried.Removed)
    fixes::adopt(R.Edit, Result, R.kernel(), R.finding(), Tried);
  R.finding().Experiments.push_back(std::move(Tried));
}

/// nvcc's compile with line tables, or else without.
static std::vector<const Replay *> replaysOf(ArrayRef<Reported> All,
                                             const Replayer &Runs) {
  std::vector<Request> Batch;
  for (const Reported &R : All)
    Batch.push_back({&R.Of->kernel(), R.G.Cause.has(change::Nvcc)
                                          ? Override{&change::Nvcc, "", 1}
                                          : R.G.Faster->Changes});
  std::vector<const Replay *> Results = Runs.run(Batch);
  for (auto [R, Result] : llvm::zip_equal(All, Results))
    if (R.speedupOf(*Result) == 0)
      Result = Runs.run(Request{&R.Of->kernel(), R.G.Faster->Changes}).front();
  return Results;
}

void reportGains(ArrayRef<Trials *> Kernels, const Replayer &Runs,
                 fixes::EditCompiler &Compiler) {
  std::vector<Reported> All;
  for (Trials *Of : Kernels) {
    Of->original().rank();
    for (Gain &G : chooseGains(*Of))
      All.push_back({Of, std::move(G)});
  }
  std::vector<const Replay *> Faster = replaysOf(All, Runs);
  for (auto [R, Result] : llvm::zip_equal(All, Faster))
    attach(R, *Result, Runs);

  llvm::erase_if(All, [](const Reported &R) { return !R.Edit; });
  std::vector<fixes::EditRequest> Edits;
  for (const Reported &R : All)
    Edits.push_back({&R.Of->kernel(), R.Edit.Edits});
  for (auto [R, Result] : llvm::zip_equal(All, Compiler.run(Edits)))
    recordFix(R, *Result);
}

} // namespace gestell::search
