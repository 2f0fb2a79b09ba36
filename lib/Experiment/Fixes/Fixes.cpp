// Picks the remedies that fit each finding, compiles them, and keeps one that
// removes the finding, brings no other, and makes the kernel cheaper.

#include "Fixes.h"
#include "../Search/Search.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Report/Edits.h"
#include "gestell/Report/Kinds.h"
#include "gestell/Wording/Replays.h"

namespace gestell::fixes {

Remedy Remedy::with(const Remedy &Other) const {
  Remedy Both{edit::All(std::vector{What, Other.What}), Edits, Follows};
  if (!*this || !Other || !mergeEdits(Both.Edits, Other.Edits))
    return RuledOut ? *this : Other.RuledOut ? Other : Remedy();
  llvm::append_range(Both.Follows, Other.Follows);
  if (!Shows.empty() && !Other.Shows.empty())
    for (const Message &Fault : llvm::concat<const Message>(Shows, Other.Shows))
      if (!llvm::is_contained(Both.Shows, Fault))
        Both.Shows.push_back(Fault);
  return Both;
}

static std::vector<Remedy> remediesFor(const Site &At) {
  if (StringRef(At.Found.Source.File).ends_with(".mlir"))
    return {annotateOperations(At)};
  if (!At.Definition)
    return {};
  switch (At.Found.What) {
#define KIND(Id, ...)                                                          \
  case Kind::Id:                                                               \
    return remediesFor##Id(At);
#include "gestell/Report/Kinds.def"
  }
  llvm_unreachable("every kind has its remedies");
}

static bool addsWarning(const TracedKernel &Before, const TracedKernel &After,
                        const Judgement &Verdict) {
  std::map<Kind, int> Gain;
  for (const Observation &Seen : Before.Observations)
    Gain[Seen.Found.What] -= Seen.Found.isWarning();
  return llvm::any_of(After.Observations, [&](const Observation &Seen) {
    return (Gain[Seen.Found.What] += isHarm(Before, Seen, Verdict)) > 0;
  });
}

static double timeOf(const TracedKernel &K) {
  return estimateOf(*K.Facts).microseconds();
}

/// The sectors or the wavefronts of all accesses to that memory.
static double trafficOf(const KernelFacts &Facts, bool Shared) {
  double Sum = 0;
  for (const Instruction &I : Facts.instructions())
    if (const AccessPattern *P = Facts.lanes().access(I.index());
        P && P->Shared == Shared)
      Sum += P->Actual * estimateOf(Facts).executions(I.index());
  return Sum;
}

static double workOf(const KernelFacts &Facts) {
  double Sum = 0;
  for (const Instruction &I : Facts.instructions())
    Sum += estimateOf(Facts).executions(I.index());
  return Sum;
}

/// Whether the kernel as a whole costs less. On a launch that was assumed, it
/// is enough that it takes no longer, and does less work or would be faster on
/// another.
static bool isCheaper(const TracedKernel &Before, Kind What,
                      const TracedKernel &After) {
  constexpr double Least = 0.01, LessTraffic = 0.9;
  const Estimate &Old = estimateOf(*Before.Facts),
                 &New = estimateOf(*After.Facts);
  if (!Old.isKnown())
    return true;
  // Accesses that were merged no longer conflict, and may take as long.
  bool Shared = What == Kind::BankConflict;
  if (!New.isKnown() || (hasTrait(What, trait::AccessPattern) &&
                         trafficOf(*After.Facts, Shared) >
                             LessTraffic * trafficOf(*Before.Facts, Shared)))
    return false;
  double Gain = 1 - New.microseconds() / Old.microseconds();
  // The estimate is surer of the work that an edit adds than of its gain.
  constexpr double MuchWork = 1.1, ClearGain = 0.1;
  if (workOf(*After.Facts) > MuchWork * workOf(*Before.Facts))
    return Gain >= ClearGain || (Gain > -Least && !Old.assumed().empty() &&
                                 New.mayBeat(Old, ClearGain));
  return Gain >= Least ||
         (Gain > -Least && !Old.assumed().empty() &&
          (New.mayBeat(Old, Least) ||
           workOf(*After.Facts) <= (1 - Least) * workOf(*Before.Facts)));
}

static Judgement judgeEdit(const FindingReplays &Subject, const Replay &Result,
                           Effect Sought = Effect::Removes) {
  const TracedKernel &Original = *Subject.kernel().Original;
  Judgement Verdict = judge(Original, Subject.index(), Result, Sought);
  // A vector's alignment may forbid the padding that would cure it all.
  if (Verdict.What == Judgement::Result::Remains &&
      Subject.finding().What == Kind::BankConflict &&
      2 * trafficOf(*Result.Traced.Facts, true) <
          trafficOf(*Original.Facts, true))
    Verdict.What = Judgement::Result::WastesLess;
  if (Verdict.cures() &&
      !isCheaper(Original, Subject.finding().What, Result.Traced)) {
    Verdict.What = Judgement::Result::NoGain;
    Verdict.Microseconds = {timeOf(Original), timeOf(Result.Traced)};
  }
  return Verdict;
}

void adopt(const Remedy &R, const Replay &Result, TracedKernel &Of,
           Finding &Found, Experiment &Tried) {
  Found.Remedy = {render(R.What), /*Verified=*/true,    R.Edits,
                  Tried.Price,    renderCaveat(R.What), R.What.code().str()};
  Found.Remedy.CodeSha256 = Tried.CodeSha256 =
      search::listFix(Of, replay::WithEdit(R.What), Result);
}

namespace {

/// A remedy, and what came of compiling it.
struct Compiled {
  const KernelReplays *Of;
  const Remedy *Edit;
  const Replay *Result;
};

/// Whether the edit changed just what the source was blamed for. With no
/// ledger, that is also the only way to learn that it was the source.
bool confirms(const Compiled &C, Attribution &Cause) {
  bool Unwatched =
      Cause.Where == Stage::Unknown && !C.Of->Original->History.Log;
  if (C.Edit->Shows.empty() || Cause.Sure == Confidence::Confirmed ||
      (Cause.Where != Stage::Source && !Unwatched))
    return false;
  if (Cause.Sure == Confidence::Inferred)
    Cause.Reasons = C.Edit->Shows;
  Cause.Where = Stage::Source;
  Cause.Sure = Confidence::Confirmed;
  return true;
}

/// Whether \p C is clearly faster than the fix that the finding has.
bool beatsFix(const FindingReplays &Subject, const Compiled &C) {
  constexpr double Margin = 1.02;
  return llvm::none_of(C.Of->Original->Variants, [&](const VariantReport &V) {
    return Subject.finding().Remedy.Verified &&
           V.CodeSha256 == Subject.finding().Remedy.CodeSha256 &&
           V.Estimated.value_or(0) < Margin * timeOf(C.Result->Traced);
  });
}

/// Records what an edit did for a finding, and takes it as the fix if it is
/// one.
Experiment &record(const FindingReplays &Subject, const Compiled &C,
                   const Judgement &Verdict) {
  Finding &Found = Subject.finding();
  Experiment Tried =
      describeExperiment(replay::WithEdit(C.Edit->What), Found.What, Verdict);
  if (Verdict.cures() &&
      !addsWarning(*C.Of->Original, C.Result->Traced, Verdict)) {
    if (beatsFix(Subject, C))
      adopt(*C.Edit, *C.Result, *C.Of->Original, Found, Tried);
  } else if (Verdict.What != Judgement::Result::NotCounted ||
             Verdict.Ended == Outcome::Broke) {
    llvm::append_range(Subject.conclusion().Refuted, C.Edit->Follows);
    Subject.conclusion().EditFailed = true;
  }
  return Found.Experiments.emplace_back(std::move(Tried));
}

/// One edit often cures several findings, and that costs no compile to see.
void reuseCures(const FindingReplays &Subject, ArrayRef<Compiled> Cures) {
  for (const Compiled &C : Cures)
    if (C.Of == &Subject.kernel() && !Subject.finding().Remedy.Verified &&
        Subject.finding().What != Kind::Query)
      if (Judgement Verdict = judgeEdit(Subject, *C.Result); Verdict.cures())
        record(Subject, C, Verdict);
}

/// Each runs the whole front end, which costs as much as the first compile.
constexpr size_t MostTried = 2;

} // namespace

void FixSearch::choose(ArrayRef<FindingReplays *> Findings) {
  for (const FindingReplays *Each : Findings) {
    if (!Runs.Compile.FromSource || !Each->kernel().Budget ||
        Each->finding().What == Kind::Query)
      continue;
    std::vector<Remedy> &Own = Choices[Each] = remediesFor(Site(*Each, Runs));
    Conclusion &Known = Each->conclusion();
    for (const Remedy &R : Own) {
      if (R.AlreadyThere || R.RuledOut)
        llvm::append_range(Known.Refuted, R.Follows);
      if (!Known.RuledOut)
        Known.RuledOut = R.RuledOut;
    }
    llvm::erase_if(Own, [](const Remedy &R) { return !R; });
    Own.resize(std::min(Own.size(), MostTried));
    for (auto [Round, R] : llvm::enumerate(Own))
      Compiler.expect({&Each->kernel(), R.Edits}, Round);
  }
}

std::future<void> FixSearch::startEarly(ArrayRef<FindingReplays *> Findings) {
  std::vector<EditRequest> Batch;
  std::map<const KernelReplays *, unsigned> Taken;
  for (const FindingReplays *Each : Findings)
    if (const std::vector<Remedy> &Own = Choices[Each];
        !Own.empty() && ++Taken[&Each->kernel()] <= Each->kernel().Budget / 4)
      Batch.push_back({&Each->kernel(), Own.front().Edits});
  return std::async(std::launch::async, [this, Batch = std::move(Batch)] {
    Compiler.prepare(Batch);
  });
}

void FixSearch::finish(ArrayRef<FindingReplays *> Findings) {
  // A proof may have met more loops or calls than the ledger showed.
  for (FindingReplays *Each : Findings)
    if (const CulpritSearch::Attempt *Proof = Each->proof();
        Proof && Proof->Changes.changes().size() > 1)
      choose(Each);

  std::vector<Compiled> Cures;
  for (size_t Round = 0; Round != MostTried; ++Round) {
    std::vector<EditRequest> Batch;
    std::vector<const FindingReplays *> Askers;
    for (const FindingReplays *Each : Findings) {
      // Registers are bought with occupancy or with unrolling, and only the
      // cost can say which is the better price.
      if (Round >= Choices[Each].size() || !Each->kernel().Budget ||
          (Each->finding().Remedy.Verified &&
           !hasTrait(Each->finding().What, trait::Pressure)))
        continue;
      --Each->kernel().Budget;
      Batch.push_back({&Each->kernel(), Choices[Each][Round].Edits});
      Askers.push_back(Each);
    }
    std::vector<const Replay *> Results = Compiler.run(Batch);
    for (auto [Each, Result] : llvm::zip(Askers, Results)) {
      Compiled C{&Each->kernel(), &Choices[Each][Round], Result};
      Judgement Verdict = judgeEdit(*Each, *Result, C.Edit->Sought);
      Experiment &Tried = record(*Each, C, Verdict);
      Tried.Proof = Verdict.cures() && confirms(C, Each->conclusion().Cause);
      if (!Tried.CodeSha256.empty())
        Cures.push_back(C);
    }
    for (const FindingReplays *Each : Findings)
      reuseCures(*Each, Cures);
  }
}

} // namespace gestell::fixes
