// Picks the remedies that fit each finding, compiles them, and keeps the first
// that removes the finding and brings no other.

#include "Fixes.h"
#include "gestell/Correlate/PassRoles.h"

namespace gestell::fixes {

Remedy Remedy::with(const Remedy &Other) const {
  if (!*this || !Other)
    return {};
  auto Join = [](const std::string &A, const std::string &B, StringRef Link) {
    return A.empty() || A == B ? B : B.empty() ? A : A + Link.str() + B;
  };
  Remedy Both{Join(Text, Other.Text, ", and "), Edits,
              Join(Caveat, Other.Caveat, "; ")};
  llvm::append_range(Both.Edits, Other.Edits);
  if (!Shows.empty() && !Other.Shows.empty())
    Both.Shows = Join(Shows, Other.Shows, ", and ");
  return Both;
}

static std::vector<Remedy> forNarrowAccess(const Site &At) {
  if (llvm::is_contained({"nvptx-isel", "sroa"}, At.Found.Cause.Pass))
    return {copyByFields(At)};
  Remedy Aligned = alignAccesses(At), Restricted = restrictPointers(At);
  Remedy Both = Aligned.with(Restricted);
  bool Unaligned = !At.obstacles(Obstacle::Type::Alignment).empty();
  bool Aliased = !At.obstacles(Obstacle::Type::Alias).empty();
  if (Unaligned && Aliased && Both)
    return {Both};
  if (Unaligned || !At.wasWatched())
    return {Aligned, Aligned ? Both : Restricted};
  return Aliased ? std::vector{Restricted, Both} : std::vector<Remedy>();
}

static std::vector<Remedy> forPressure(const Site &At) {
  std::vector<Remedy> Choices = {At.Found.What == Kind::Spill
                                     ? allowMoreRegisters(At)
                                     : allowFewerRegisters(At),
                                 unrollLess(At)};
  // Undoing the cause is better than paying for it in occupancy.
  if (unrolls(At.Found.Cause.Pass))
    std::swap(Choices[0], Choices[1]);
  return Choices;
}

static std::vector<Remedy> forLocalMemory(const Site &At) {
  Remedy Unrolled = unrollInFull(At), Inlined = forceInlining(At);
  Remedy Constant = keepParametersConstant(At);
  if (Remedy Both = Unrolled.with(Inlined); Both && At.wasWatched())
    return {Constant, Both};
  return {Constant, Unrolled, Inlined};
}

/// Best first. Some may be empty.
static std::vector<Remedy> remediesFor(const Site &At) {
  if (StringRef(At.Found.Source.File).ends_with(".mlir"))
    return {annotateOperations(At)};
  switch (At.Found.What) {
  case Kind::Spill:
  case Kind::RegisterPressure:
    return forPressure(At);
  case Kind::LocalMemory:
    return forLocalMemory(At);
  case Kind::NarrowAccess:
    return forNarrowAccess(At);
  case Kind::BankConflict:
    return {padTile(At)};
  case Kind::UnfusedFma:
    return {fuseByName(At)};
  case Kind::Fp64:
    return {useSinglePrecision(At)};
  case Kind::SlowDiv:
    return {unrollLess(At)};
  case Kind::RedundantMove:
    return {unrollMore(At)};
  case Kind::Call:
  case Kind::GenericAccess:
    return {forceInlining(At)};
  case Kind::Tensor:
    return {At.Seen.Form == Variant::Serialised ? forceInlining(At) : Remedy()};
  case Kind::Stall:
    if (At.Seen.Form == Variant::NeedlessBarrier)
      return {};
    // Loads that wait for a store are free to overlap once it cannot alias.
    return {At.Seen.Form == Variant::FewWarps ? Remedy() : restrictPointers(At),
            unrollMore(At)};
  default:
    return {};
  }
}

/// A line that an edit adds would renumber the rest, and findings are matched
/// by their lines.
static Trial trialOf(const Remedy &R) {
  Trial Change;
  Change.Edits = R.Edits;
  for (SourceEdit &Edit : Change.Edits)
    if (StringRef(Edit.Text).ends_with("\n"))
      Edit.Text += text("#line {0}\n", Edit.At.Line);
  return Change;
}

static bool addsWarning(const Examination &Before, const Examination &After) {
  std::map<Kind, int> Gain;
  for (const Observation &Seen : Before.Seen)
    Gain[Seen.Found.What] -= Seen.Found.isWarning();
  return llvm::any_of(After.Seen, [&](const Observation &Seen) {
    return (Gain[Seen.Found.What] += Seen.Found.isWarning()) > 0;
  });
}

namespace {

/// A remedy, and what came of compiling it.
struct Compiled {
  const Patient *Of;
  const Remedy *Edit;
  const Replay *Result;
};

Experiment judgeFor(const Inquiry &Settled, const Compiled &C) {
  Experiment Tried =
      judge(*C.Of->Original, Settled.index(), trialOf(*C.Edit), *C.Result);
  Tried.Change = "with " + C.Edit->Text;
  return Tried;
}

/// Whether the edit changed just what the source was blamed for. With no
/// ledger, that is also the only way to learn that it was the source.
bool confirms(const Compiled &C, Origin &Cause) {
  bool Unseen = Cause.Where == Stage::Unknown && !C.Of->Original->Made.History;
  if (C.Edit->Shows.empty() || Cause.Sure == Confidence::Confirmed ||
      (Cause.Where != Stage::Source && !Unseen))
    return false;
  if (Cause.Sure == Confidence::Inferred)
    Cause.Reason = C.Edit->Shows;
  Cause.Where = Stage::Source;
  Cause.Sure = Confidence::Confirmed;
  return true;
}

void record(Finding &Found, const Compiled &C, Experiment Tried) {
  if (Tried.Removed && !addsWarning(*C.Of->Original, C.Result->Seen))
    Found.Remedy = {C.Edit->Text, /*Verified=*/true, C.Edit->Edits,
                    StringRef(Tried.Result).split(": ").second.str(),
                    C.Edit->Caveat};
  Found.Experiments.push_back(std::move(Tried));
}

/// One edit often cures several findings, and that costs no compile to see.
void borrow(const Inquiry &Settled, ArrayRef<Compiled> Cures) {
  for (const Compiled &C : Cures)
    if (C.Of == &Settled.patient() && !Settled.finding().Remedy.Verified)
      if (Experiment Tried = judgeFor(Settled, C); Tried.Removed)
        record(Settled.finding(), C, std::move(Tried));
}

} // namespace

FixSearch::FixSearch(ArrayRef<Inquiry *> Findings, const Replayer &Runs)
    : Findings(Findings), Runs(Runs), Choices(Findings.size()) {
  for (size_t Index = 0; Index != Findings.size(); ++Index)
    choose(Index);
}

void FixSearch::choose(size_t Index) {
  if (!Runs.Made.FromSource || !Findings[Index]->patient().Budget)
    return;
  Choices[Index] = remediesFor(Site(*Findings[Index], Runs, Files));
  llvm::erase_if(Choices[Index], [](const Remedy &R) { return !R; });
}

std::vector<Request> FixSearch::firstTrials() const {
  std::vector<Request> Batch;
  std::map<const Patient *, unsigned> Taken;
  for (auto [I, Own] : llvm::zip(Findings, Choices))
    if (!Own.empty() && ++Taken[&I->patient()] <= I->patient().Budget / 4)
      Batch.push_back({&I->patient(), trialOf(Own.front())});
  return Batch;
}

void FixSearch::finish() {
  // A proof may have met more loops or calls than the ledger showed.
  for (auto [Index, I] : llvm::enumerate(Findings))
    if (const Inquiry::Attempt *Proof = I->proof();
        Proof && Proof->Change.Unroll.size() + Proof->Change.Inline.size() > 1)
      choose(Index);

  // Each runs the whole front end, which costs as much as the first compile.
  constexpr size_t MostTried = 2;
  std::vector<Compiled> Cures;
  for (size_t Round = 0; Round != MostTried; ++Round) {
    std::vector<Request> Batch;
    std::vector<size_t> Askers;
    for (auto [Index, I] : llvm::enumerate(Findings)) {
      if (Round >= Choices[Index].size() || I->finding().Remedy.Verified ||
          !I->patient().Budget)
        continue;
      --I->patient().Budget;
      Batch.push_back({&I->patient(), trialOf(Choices[Index][Round])});
      Askers.push_back(Index);
    }
    std::vector<const Replay *> Results = Runs.run(Batch);
    for (auto [Index, Result] : llvm::zip(Askers, Results)) {
      const Inquiry &I = *Findings[Index];
      Compiled C{&I.patient(), &Choices[Index][Round], Result};
      Experiment Tried = judgeFor(I, C);
      Tried.Proof = Tried.Removed && confirms(C, I.finding().Cause);
      record(I.finding(), C, std::move(Tried));
      if (I.finding().Remedy.Verified)
        Cures.push_back(C);
    }
    for (const Inquiry *I : Findings)
      borrow(*I, Cures);
  }
}

} // namespace gestell::fixes
