// Which replays to run for one finding, and what follows from their results.

#include "Inquiry.h"
#include "gestell/Correlate/PassRoles.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

Inquiry::Inquiry(Patient &Of, unsigned Index, const Replayer &Runs)
    : Of(Of), Index(Index), Runs(Runs), Lead(Of.Original->Suspicions[Index]) {}

bool Inquiry::wasTried(const Trial &Change) const {
  std::string Key = Change.key();
  return llvm::any_of(Attempts,
                      [&](const Attempt &A) { return A.Change.key() == Key; });
}

bool Inquiry::sourceIsCertain() const {
  const Origin &First = Lead.Suspects.front().Cause;
  return First.Where == Stage::Source && First.Sure == Confidence::Traced;
}

const Inquiry::Attempt *Inquiry::lastOn(unsigned Accused) const {
  for (const Attempt &A : llvm::reverse(Attempts))
    if (A.Accused == Accused && A.Result)
      return &A;
  return nullptr;
}

static size_t changesIn(const Trial &Change) {
  return Change.Skip.size() + Change.SkipMlir.size() + Change.Inline.size();
}

/// The same trial, with whatever the replay's own ledger blames as well.
std::optional<Trial> Inquiry::extensionOf(const Attempt &A) const {
  constexpr size_t LongestChain = 3, MostUnrolled = 12;
  // Enough skips cure nearly anything, so they cannot outweigh the source.
  if (!A.Remaining || holds(A) || !A.Change.PtxasFlags.empty() ||
      Lead.Suspects.front().Cause.Where == Stage::Source ||
      changesIn(A.Change) >= LongestChain ||
      A.Change.Unroll.size() >= MostUnrolled)
    return std::nullopt;
  for (const Suspect &Next : A.Remaining->Suspects) {
    if (Next.Cause.Where == Stage::Unknown)
      continue;
    Trial Longer = A.Change;
    if (Next.Test.PtxasFlags.empty() && Longer.add(Next.Test) &&
        !wasTried(Longer) && Runs.canRun(Longer))
      return Longer;
    break;
  }
  return std::nullopt;
}

std::vector<Inquiry::Attempt> Inquiry::suspectRound() const {
  if (sourceIsCertain())
    return {};
  std::vector<Attempt> Round;
  for (auto [Accused, S] : llvm::enumerate(Lead.Suspects)) {
    const Attempt *Last = lastOn(Accused);
    // Those after a suspect that holds cannot displace it.
    if (Last && holds(*Last))
      break;
    if (std::optional<Trial> Longer = Last ? extensionOf(*Last) : std::nullopt)
      Round.push_back({std::move(*Longer), unsigned(Accused)});
    if (Last || S.Test.empty() || wasTried(S.Test) || !Runs.canRun(S.Test))
      continue;
    Round.push_back({S.Test, unsigned(Accused)});
    if (Accused == 0 && S.Cause.Sure == Confidence::Traced &&
        S.Test.PtxasFlags.empty())
      break;
  }
  return Round;
}

std::vector<Inquiry::Attempt>
Inquiry::skipsOf(ArrayRef<std::string> Passes) const {
  std::vector<Attempt> Round;
  for (const std::string &Pass : Passes) {
    Trial Change{{Pass}};
    if (isOptional(Pass) && !wasTried(Change) && Runs.canRun(Change) &&
        llvm::none_of(Round, [&](const Attempt &A) {
          return A.Change.Skip == Change.Skip;
        }))
      Round.push_back({std::move(Change)});
  }
  return Round;
}

std::vector<Inquiry::Attempt> Inquiry::searchRound() const {
  const Ledger *Book = Of.Original->Made.History;
  Origin Now = unconfirmed();
  bool Asked = Runs.Options.Budget.has_value();
  bool Doubtful =
      Now.Where == Stage::Unknown ||
      (Now.Sure == Confidence::Inferred &&
       (Now.Where == Stage::Llvm || Asked) && finding().isWarning());
  if (!Book || proof() || !Doubtful)
    return {};
  // The passes that can be authors first; then the others that had a hand in
  // it; then any that changed the module.
  std::vector<std::string> Passes(Lead.Involved.rbegin(), Lead.Involved.rend());
  for (const Step &S : llvm::reverse(Book->Steps))
    if (S.Pass && S.When != Phase::Mlir)
      Passes.push_back(Book->string(S.Pass).str());
  std::stable_partition(
      Passes.begin(), Passes.begin() + ptrdiff_t(Lead.Involved.size()),
      [](StringRef Pass) { return roleOf(Pass) >= PassRole::Transform; });
  constexpr size_t RoundSize = 8;
  std::vector<Attempt> Round = skipsOf(Passes);
  Round.resize(std::min(Round.size(), RoundSize));
  return Round;
}

std::vector<Inquiry::Attempt> Inquiry::enablerRound() const {
  if (finding().Cause.Where != Stage::Llvm || finding().Cause.Missed ||
      !proof())
    return {};
  const Ledger *Book = Of.Original->Made.History;
  // Rotation changes where code may go without touching that code.
  std::vector<std::string> Passes;
  if (!Of.Original->Facts->loops().empty() &&
      llvm::any_of(Book->Steps, [&](const Step &S) {
        return Book->string(S.Pass) == "loop-rotate";
      }))
    Passes.emplace_back("loop-rotate");
  llvm::copy_if(Lead.Involved, std::back_inserter(Passes), [](StringRef Pass) {
    return roleOf(Pass) == PassRole::Copier;
  });
  return skipsOf(Passes);
}

std::vector<Trial> Inquiry::next(Part Now, unsigned Most) {
  if (!Of.Unfaithful.empty())
    return {};
  std::vector<Attempt> Round = Now == Part::Suspects ? suspectRound()
                               : Now == Part::Search ? searchRound()
                                                     : enablerRound();
  std::vector<Trial> Trials;
  for (Attempt &A : Round)
    if (Trials.size() < Most && !wasTried(A.Change)) {
      Trials.push_back(A.Change);
      Attempts.push_back(std::move(A));
    }
  return Trials;
}

void Inquiry::learn(ArrayRef<const Replay *> Results) {
  for (const Replay *Result : Results) {
    Attempt &A = Attempts[Learnt++];
    A.Result = Result;
    A.Recorded = finding().Experiments.size();
    finding().Experiments.push_back(
        judge(*Of.Original, Index, A.Change, *Result));
    Outcome Ended = outcome(A).Ended;
    if (Ended != Outcome::Ran && Ended != Outcome::Unchanged)
      continue;
    if (unsigned Left = counterpart(*Of.Original, Index, Result->Seen);
        Left != NoIndex)
      A.Remaining = &Result->Seen.Suspicions[Left];
  }
}

const Inquiry::Attempt *Inquiry::proof() const {
  const Attempt *Best = nullptr;
  for (const Attempt &A : Attempts)
    if (holds(A) && A.Accused != NoIndex &&
        (!Best || A.Accused < Best->Accused))
      Best = &A;
  // A pass that is not needed to remove the finding is not its author.
  for (const Attempt &A : Attempts)
    if (Best && holds(A) && A.Accused != NoIndex &&
        changesIn(A.Change) < changesIn(Best->Change) &&
        !Trial(Best->Change).add(A.Change))
      Best = &A;
  if (Best || Lead.Suspects.front().Cause.Sure == Confidence::Traced)
    return Best;

  // A search names an author only if the ledger leaves no other.
  for (const Attempt &A : Attempts) {
    if (!holds(A) || roleOf(A.Change.Skip.front()) < PassRole::Transform ||
        !llvm::is_contained(Lead.Involved, A.Change.Skip.front()))
      continue;
    if (Best)
      return nullptr;
    Best = &A;
  }
  return Best;
}

Origin Inquiry::confirmed(const Attempt &Proof) const {
  Origin Cause;
  if (Proof.Accused == NoIndex) {
    const std::string &Pass = Proof.Change.Skip.front();
    Cause = {Stage::Llvm, Pass, {Pass}};
    Cause.Reason = Pass + " changed the instructions behind it, and it goes "
                          "without that pass";
  } else {
    Cause = Lead.Suspects[Proof.Accused].Cause;
  }
  Cause.Sure = Confidence::Confirmed;
  std::vector<std::string> Others;
  for (const std::string &Pass : llvm::concat<const std::string>(
           Proof.Change.SkipMlir, Proof.Change.Skip))
    if (!llvm::is_contained(Cause.Chain, Pass))
      Others.push_back(Pass);
  llvm::append_range(Cause.Chain, Others);
  if (!Others.empty())
    Cause.Reason += text("; without {0}, it comes back through {1}", Cause.Pass,
                         llvm::join(Others, " and "));
  return Cause;
}

static bool isPressure(Kind What) {
  return What == Kind::Spill || What == Kind::RegisterPressure;
}

Origin Inquiry::unconfirmed() const {
  Origin Cause = Lead.Suspects.front().Cause;
  const Attempt *Last = lastOn(0);
  // With no replay that counts, the ledger's word stands.
  if (!Last || !Last->Remaining || Cause.Where == Stage::Ptxas)
    return Cause;
  const Origin &Then = Last->Remaining->Suspects.front().Cause;
  const Experiment &Tried = outcome(*Last);
  if (Cause.Missed && Then.Where == Stage::Source)
    return Then;
  if (Then.Where == Stage::Ptxas) {
    Cause.Reason += text("; without {0}, ptxas does the same", Cause.Pass);
    return Cause;
  }
  // A vote or a rule of thumb yields to a replay. An event that shows the very
  // property appearing does not: another pass may redo its work.
  if (Cause.Sure == Confidence::Traced && !isPressure(finding().What))
    return Cause;
  Cause.Sure = Confidence::Inferred;
  if (Tried.After.Flagged.value_or(0) * 2 <= Tried.Before.Flagged.value_or(0)) {
    Cause.Reason += "; that is most of it, but not all";
    return Cause;
  }
  Origin Fallback = Lead.Otherwise;
  Fallback.Sure = Confidence::Inferred;
  if (Fallback.Where == Stage::Unknown)
    Fallback.Reason =
        text("the ledger points at {0}, but it remains without that pass",
             Cause.Pass);
  return Fallback;
}

/// Skipping a simplifier changes all that follows, so it proves no authorship.
/// It is still the best guess where it alone helps and the ledger has no
/// better.
Origin Inquiry::bestGuess() const {
  Origin Cause = unconfirmed();
  bool Weak = Cause.Sure == Confidence::Inferred &&
              (Cause.Where == Stage::Unknown || Cause.Where == Stage::Llvm);
  auto Helps = [&](const Attempt &A) {
    return holds(A) && A.Change.Skip.size() == 1 &&
           roleOf(A.Change.Skip.front()) >= PassRole::Simplifier;
  };
  if (!Weak || llvm::count_if(Attempts, Helps) != 1)
    return Cause;
  const std::string &Pass = llvm::find_if(Attempts, Helps)->Change.Skip.front();
  if (!llvm::is_contained(Lead.Involved, Pass))
    return Cause;
  return {Stage::Llvm,
          Pass,
          {Pass},
          Confidence::Inferred,
          Pass +
              " changed the instructions behind it, and is the only pass "
              "tried without which it goes; it may be no more than an enabler"};
}

void Inquiry::conclude() {
  const Attempt *Proof = proof();
  Origin Cause = Proof ? confirmed(*Proof) : bestGuess();
  for (const Attempt &A : Attempts) {
    finding().Experiments[A.Recorded].Proof = &A == Proof;
    if (!holds(A) || A.Change.Skip.size() != 1 ||
        llvm::is_contained(Cause.Chain, A.Change.Skip.front()))
      continue;
    Cause.Enablers.push_back(A.Change.Skip.front());
  }
  finding().Cause = std::move(Cause);
}

} // namespace gestell
