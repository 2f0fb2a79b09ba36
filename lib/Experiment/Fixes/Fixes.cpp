// Picks the remedies that fit each finding, compiles them, and keeps the first
// that removes the finding and brings no other.

#include "Fixes.h"
#include "../Search/Search.h"
#include "gestell/Wording/Replays.h"

namespace gestell::fixes {

Remedy Remedy::with(const Remedy &Other) const {
  if (!*this || !Other)
    return {};
  Remedy Both{edit::All(std::vector{What, Other.What}), Edits, Follows};
  llvm::append_range(Both.Edits, Other.Edits);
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
  switch (At.Found.What) {
#define KIND(Id, ...)                                                          \
  case Kind::Id:                                                               \
    return remediesFor##Id(At);
#include "gestell/Report/Kinds.def"
  }
  llvm_unreachable("every kind has its remedies");
}

Variant variantOf(const Remedy &R) {
  Variant Changes;
  for (SourceEdit Edit : R.Edits) {
    // A line that an edit adds would renumber the rest, and findings are
    // matched by their lines.
    if (StringRef(Edit.Text).ends_with("\n"))
      Edit.Text += text("#line {0}\n", Edit.At.Line);
    Changes.add(Override{&change::Edit, Edit.Text, Edit.Length, Edit.At});
  }
  return Changes;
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

/// Records what an edit did for a finding, and takes it as the fix if it is
/// one.
Experiment &record(const FindingReplays &Subject, const Compiled &C,
                   const Judgement &Verdict) {
  Finding &Found = Subject.finding();
  const Message &What = C.Edit->What;
  Experiment Tried =
      describeExperiment(replay::WithEdit(What), Found.What, Verdict);
  if (Verdict.cures() &&
      !addsWarning(*C.Of->Original, C.Result->Traced, Verdict)) {
    Found.Remedy = {render(What), /*Verified=*/true,  C.Edit->Edits,
                    Tried.Price,  renderCaveat(What), What.code().str()};
    Found.Remedy.CodeSha256 = Tried.CodeSha256 =
        search::listFix(*C.Of->Original, replay::WithEdit(What), *C.Result);
  } else if (Verdict.What != Judgement::Result::NotCounted) {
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
      if (Judgement Verdict =
              judge(*C.Of->Original, Subject.index(), *C.Result);
          Verdict.cures())
        record(Subject, C, Verdict);
}

} // namespace

FixSearch::FixSearch(ArrayRef<FindingReplays *> Findings, const Replayer &Runs)
    : Findings(Findings), Runs(Runs), Choices(Findings.size()) {
  for (size_t Index = 0; Index != Findings.size(); ++Index)
    choose(Index);
}

void FixSearch::choose(size_t Index) {
  if (!Runs.Compile.FromSource || !Findings[Index]->kernel().Budget ||
      Findings[Index]->finding().What == Kind::Query)
    return;
  Choices[Index] = remediesFor(Site(*Findings[Index], Runs, Files));
  for (const Remedy &R : Choices[Index])
    if (R.AlreadyThere)
      llvm::append_range(Findings[Index]->conclusion().Refuted, R.Follows);
  llvm::erase_if(Choices[Index], [](const Remedy &R) { return !R; });
}

std::vector<Request> FixSearch::firstVariants() const {
  std::vector<Request> Batch;
  std::map<const KernelReplays *, unsigned> Taken;
  for (auto [I, Own] : llvm::zip(Findings, Choices))
    if (!Own.empty() && ++Taken[&I->kernel()] <= I->kernel().Budget / 4)
      Batch.push_back({&I->kernel(), variantOf(Own.front())});
  return Batch;
}

void FixSearch::finish() {
  // A proof may have met more loops or calls than the ledger showed.
  for (auto [Index, I] : llvm::enumerate(Findings))
    if (const CulpritSearch::Attempt *Proof = I->proof();
        Proof && Proof->Changes.changes().size() > 1)
      choose(Index);

  // Each runs the whole front end, which costs as much as the first compile.
  constexpr size_t MostTried = 2;
  std::vector<Compiled> Cures;
  for (size_t Round = 0; Round != MostTried; ++Round) {
    std::vector<Request> Batch;
    std::vector<size_t> Askers;
    for (auto [Index, I] : llvm::enumerate(Findings)) {
      if (Round >= Choices[Index].size() || I->finding().Remedy.Verified ||
          !I->kernel().Budget)
        continue;
      --I->kernel().Budget;
      Batch.push_back({&I->kernel(), variantOf(Choices[Index][Round])});
      Askers.push_back(Index);
    }
    std::vector<const Replay *> Results = Runs.run(Batch);
    for (auto [Index, Result] : llvm::zip(Askers, Results)) {
      const FindingReplays &I = *Findings[Index];
      Compiled C{&I.kernel(), &Choices[Index][Round], Result};
      Judgement Verdict =
          judge(*C.Of->Original, I.index(), *Result, C.Edit->Sought);
      record(I, C, Verdict).Proof =
          Verdict.cures() && confirms(C, I.conclusion().Cause);
      if (I.finding().Remedy.Verified)
        Cures.push_back(C);
    }
    for (const FindingReplays *I : Findings)
      reuseCures(*I, Cures);
  }
}

} // namespace gestell::fixes
