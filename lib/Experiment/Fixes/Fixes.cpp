// Picks the remedies that fit each finding, compiles them, and keeps the first
// that removes the finding and brings no other.

#include "Fixes.h"
#include "Remedies.h"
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

static void learn(const Inquiry &Settled, const Remedy &R,
                  const Replay &Result) {
  const Examination &Original = *Settled.patient().Original;
  Finding &Found = Settled.finding();
  Experiment &Tried = Found.Experiments.emplace_back(
      judge(Original, Settled.index(), trialOf(R), Result));
  Tried.Change = "with " + R.Text;
  if (!Tried.Removed)
    return;

  Origin &Cause = Found.Cause;
  bool Unseen = Cause.Where == Stage::Unknown && !Original.Made.History;
  if (!R.Shows.empty() && (Cause.Where == Stage::Source || Unseen) &&
      Cause.Sure != Confidence::Confirmed) {
    if (Unseen)
      Cause.Reason = R.Shows;
    Cause.Where = Stage::Source;
    Cause.Sure = Confidence::Confirmed;
    Tried.Proof = true;
  }
  if (!addsWarning(Original, Result.Seen))
    Found.Remedy = {R.Text, /*Verified=*/true, R.Edits,
                    StringRef(Tried.Result).split(": ").second.str(), R.Caveat};
}

} // namespace gestell::fixes

void gestell::verifyFixes(ArrayRef<Inquiry *> Settled, const Replayer &Runs) {
  using namespace fixes;
  if (!Runs.Made.FromSource)
    return;
  Library Files;
  std::vector<std::vector<Remedy>> Choices(Settled.size());
  for (auto [Own, I] : llvm::zip(Choices, Settled))
    if (I->patient().Budget)
      llvm::copy_if(remediesFor(Site(*I, Runs, Files)), std::back_inserter(Own),
                    [](const Remedy &R) { return bool(R); });

  // Each runs the whole front end, which costs as much as the first compile.
  constexpr size_t MostTried = 2;
  for (size_t Round = 0; Round != MostTried; ++Round) {
    std::vector<Request> Batch;
    std::vector<size_t> Askers;
    for (auto [Index, I] : llvm::enumerate(Settled)) {
      if (Round >= Choices[Index].size() || I->finding().Remedy.Verified ||
          !I->patient().Budget)
        continue;
      --I->patient().Budget;
      Batch.push_back({&I->patient(), trialOf(Choices[Index][Round])});
      Askers.push_back(Index);
    }
    std::vector<const Replay *> Results = Runs.run(Batch);
    for (auto [Index, Result] : llvm::zip(Askers, Results))
      learn(*Settled[Index], Choices[Index][Round], *Result);
  }
}
