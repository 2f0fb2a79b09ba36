// Which replays to run for one finding, and what follows from their results.

#include "CulpritSearch.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Report/Kinds.h"
#include "gestell/Wording/Reasons.h"

namespace gestell {

using Attempt = CulpritSearch::Attempt;
using Purpose = Attempt::Purpose;

/// Leaving out a pass that rewrites everything changes all that follows, so
/// only one run of it makes a narrow test.
static bool isNarrow(const Attempt &A) {
  const Override &Only = A.Changes.changes().front();
  return Only.is(change::SkipRun) || roleOf(Only.Name) >= PassRole::Transform;
}

/// Whether the kernel changed too much for the result to be about the finding.
static bool isDistorted(const Judgement &J) {
  return J.What == Judgement::Result::NotCounted ||
         J.What == Judgement::Result::NoCure ||
         (J.cures() && !J.NewWarnings.empty());
}

/// Leaves out only the run that \p S is suspected for; empty if it has none.
static Variant runOf(const Suspect &S) {
  if (S.Test.empty() || S.Cause.Missed || !S.Cause.Run ||
      S.Cause.When != Phase::Optimizer)
    return {};
  return Override{&change::SkipRun, S.Cause.Pass, S.Cause.Run};
}

CulpritSearch::CulpritSearch(const TraceResult &Trace, Options How)
    : Trace(Trace), How(std::move(How)) {
  assert(!Trace.Suspects.empty() && "every finding has a suspect");
}

const Attempt *CulpritSearch::find(const Variant &Changes) const {
  std::string Key = Changes.key();
  for (const Attempt &A : Attempts)
    if (A.Changes.key() == Key)
      return &A;
  return nullptr;
}

const Attempt *CulpritSearch::lastOn(const Suspect &S) const {
  for (const Attempt &A : llvm::reverse(Attempts))
    if (A.Tests == &S && A.Verdict)
      return &A;
  return nullptr;
}

const Attempt *CulpritSearch::control() const {
  for (const Attempt &A : Attempts)
    if (A.For == Purpose::Control && A.Verdict)
      return &A;
  return nullptr;
}

void CulpritSearch::propose(Round &Into, Attempt A) const {
  if (!A.Changes.empty() && !find(A.Changes) && How.CanRun(A.Changes) &&
      llvm::none_of(Into, [Key = A.Changes.key()](const Attempt &Other) {
        return Other.Changes.key() == Key;
      }))
    Into.push_back(std::move(A));
}

/// The same variant, with whatever the replay's own ledger blames as well.
std::optional<Variant> CulpritSearch::extensionOf(const Attempt &A) const {
  constexpr size_t LongestChain = 3, MostUnrolled = 12;
  size_t Unrolled = A.Changes.changes(change::UnrollInFull).size();
  // Enough skips cure nearly anything, so they cannot outweigh the source.
  if (!A.Verdict->Remaining || A.Changes.has(change::PtxasFlag) ||
      firstSuspect().Where == Stage::Source ||
      A.Changes.changes().size() - Unrolled >= LongestChain ||
      Unrolled >= MostUnrolled)
    return std::nullopt;
  for (const Suspect &Next : A.Verdict->Remaining->Suspects) {
    if (Next.Cause.Where == Stage::Unknown)
      continue;
    Variant Longer = A.Changes;
    if (!Next.Test.has(change::PtxasFlag) && Longer.add(Next.Test))
      return Longer;
    break;
  }
  return std::nullopt;
}

CulpritSearch::Round CulpritSearch::suspectRound() const {
  Round Next;
  bool OfSource = firstSuspect().Where == Stage::Source;
  if (OfSource && firstSuspect().Sure == Confidence::Traced)
    return Next;
  for (const Suspect &S : Trace.Suspects) {
    const Attempt *Last = lastOn(S);
    // Those after a suspect that holds cannot displace it.
    if (Last && Last->cures())
      return Next;
    if (Last && isDistorted(*Last->Verdict))
      propose(Next, {runOf(S), Purpose::Suspect, &S});
    else if (std::optional<Variant> Longer =
                 Last ? extensionOf(*Last) : std::nullopt)
      propose(Next, {std::move(*Longer), Purpose::Suspect, &S});
    if (Last)
      continue;
    propose(Next, {S.Test, Purpose::Suspect, &S});
    // A traced suspect mostly holds, and then the others need no replay.
    if (!Next.empty() && S.Cause.Sure == Confidence::Traced &&
        &S == Trace.Suspects.data() && !S.Test.has(change::PtxasFlag))
      return Next;
  }
  if (OfSource) {
    Variant All;
    for (const Suspect &S : Trace.Authors)
      All.add(S.Test);
    bool IsOne = All.changes().size() == 1;
    propose(Next,
            {All, Purpose::Control, IsOne ? Trace.Authors.data() : nullptr});
  }
  return Next;
}

CulpritSearch::Round CulpritSearch::otherPassRound() const {
  Round Next;
  Attribution Now = afterSuspects();
  const Attempt *Control = control();
  bool Cleared =
      Control && !Control->cures() && !isDistorted(*Control->Verdict);
  if (proof() || Now.Sure != Confidence::Inferred ||
      (Now.Where == Stage::Source && Cleared) || Now.Where == Stage::Frontend ||
      Now.Where == Stage::Mlir)
    return Next;
  for (const Suspect &S : Trace.Authors)
    if (const Attempt *Whole = find(S.Test);
        Whole &&
        (isDistorted(*Whole->Verdict) || (Whole->cures() && !isNarrow(*Whole))))
      propose(Next, {runOf(S), Purpose::Author, &S});
  // A round costs one start of nvdisasm, and a larger one would overshoot.
  constexpr size_t RoundSize = 4;
  for (const Suspect &S : Trace.Authors)
    if (Next.size() < RoundSize)
      propose(Next, {S.Test, Purpose::Author, &S});
  // Any other pass can only be an enabler, which is better than nothing.
  if (Next.empty() && Now.Where != Stage::Source)
    for (const std::string &Pass : How.Passes)
      if (isOptional(Pass) && Next.size() < 2 * RoundSize)
        propose(Next, {Override{&change::SkipPass, Pass}});
  return Next;
}

CulpritSearch::Round CulpritSearch::enablerRound() const {
  Round Next;
  // The question is which passes' absence removes it, whoever the author is.
  if (How.What == Kind::Query) {
    for (const Suspect &S : Trace.Authors)
      propose(Next, {S.Test});
    for (const std::string &Pass : Trace.Copiers)
      propose(Next, {Override{&change::SkipPass, Pass}});
    return Next;
  }
  if (Attribution Cause = conclusion();
      Cause.Where != Stage::Llvm || Cause.Missed || !proof())
    return Next;
  // Rotation changes where code may go without touching that code.
  if (How.HasLoops && llvm::is_contained(How.Passes, "loop-rotate"))
    propose(Next, {Override{&change::SkipPass, "loop-rotate"}});
  for (const std::string &Pass : Trace.Copiers)
    propose(Next, {Override{&change::SkipPass, Pass}});
  return Next;
}

ArrayRef<Attempt> CulpritSearch::plan(Step Now, unsigned Most) {
  assert(Learnt == Attempts.size() && "the last round was not learnt");
  Round Next = Now == Step::Suspects      ? suspectRound()
               : Now == Step::OtherPasses ? otherPassRound()
                                          : enablerRound();
  llvm::append_range(Attempts, ArrayRef(Next).take_front(Most));
  return ArrayRef(Attempts).drop_front(Learnt);
}

void CulpritSearch::learn(Judgement Verdict) {
  assert(Learnt < Attempts.size() && "a result that was not asked for");
  Attempts[Learnt++].Verdict = std::move(Verdict);
}

const Attempt *CulpritSearch::suspectProof() const {
  const Attempt *Best = nullptr;
  auto Holds = [](const Attempt &A) {
    return A.For == Purpose::Suspect && A.cures();
  };
  for (const Attempt &A : Attempts)
    if (Holds(A) && (!Best || A.Tests < Best->Tests))
      Best = &A;
  // A pass that is not needed to remove the finding is not its author.
  for (const Attempt &A : Attempts)
    if (Best && Holds(A) &&
        A.Changes.changes().size() < Best->Changes.changes().size() &&
        Best->Changes.includes(A.Changes))
      Best = &A;
  return Best;
}

/// Whether \p A points at a pass that changed the finding's instructions. To
/// clear the source, a replay must do more than slip under a check's threshold.
bool CulpritSearch::implicates(const Attempt &A) const {
  return A.For != Purpose::Suspect && A.Tests && A.cures() &&
         !isDistorted(*A.Verdict) &&
         (A.Verdict->Improves || firstSuspect().Where != Stage::Source ||
          How.What == Kind::Query);
}

/// One attempt for each pass that is implicated.
std::vector<const Attempt *> CulpritSearch::implicated(bool NarrowOnly) const {
  std::vector<const Attempt *> Found;
  for (const Attempt &A : Attempts)
    if (implicates(A) && (!NarrowOnly || isNarrow(A)) &&
        llvm::none_of(Found, [&](const Attempt *Other) {
          return Other->Tests->Cause.Pass == A.Tests->Cause.Pass;
        }))
      Found.push_back(&A);
  return Found;
}

const Attempt *CulpritSearch::proof() const {
  if (const Attempt *OfSuspect = suspectProof())
    return OfSuspect;
  // A search names an author only if the ledger leaves no other.
  std::vector<const Attempt *> Found = implicated(/*NarrowOnly=*/true);
  return Found.size() == 1 && afterSuspects().Sure != Confidence::Traced
             ? Found.front()
             : nullptr;
}

Attribution CulpritSearch::confirmed(const Attempt &Proof) const {
  Attribution Cause = Proof.Tests->Cause;
  Cause.Sure = Confidence::Confirmed;
  // With the whole pass left out, any of its runs may have been the one.
  if (Proof.For != Purpose::Suspect && !Proof.Changes.has(change::SkipRun) &&
      llvm::count_if(Trace.Authors, [&](const Suspect &S) {
        return S.Cause.Pass == Cause.Pass;
      }) > 1)
    Cause.Run = 0;
  std::vector<std::string> Others;
  for (std::string &Pass : Proof.Changes.skippedPasses())
    if (Pass != Cause.Pass && !llvm::is_contained(Cause.Followers, Pass))
      Others.push_back(std::move(Pass));
  llvm::append_range(Cause.Followers, Others);
  if (!Others.empty())
    Cause.Reasons.push_back(reason::ComesBack(Others));
  return Cause;
}

/// What the replays of the first suspect leave of the ledger's word, when none
/// of them cured the finding.
Attribution CulpritSearch::afterSuspects() const {
  const Suspect &First = Trace.Suspects.front();
  Attribution Cause = First.Cause;
  const Attempt *Last = lastOn(First);
  if (!Last || !Last->Verdict->Remaining || Cause.Where == Stage::Ptxas)
    return Cause;
  const Judgement &Verdict = *Last->Verdict;
  const Attribution &Then = Verdict.Remaining->Suspects.front().Cause;
  if (Then.Where == Stage::Ptxas) {
    Cause.Reasons.push_back(reason::PtxasDoesTheSame());
    return Cause;
  }
  bool IsPressure = hasTrait(How.What, trait::Pressure);
  // The source has it, and about as often, whatever the pass does.
  constexpr double AsOften = 0.75;
  if (Then.Where == Stage::Source && First.Proves == Effect::Removes &&
      Verdict.RunsLeft >= AsOften &&
      (Cause.Missed || (First.MayHaveRewritten &&
                        Then.Sure == Confidence::Traced && !IsPressure)))
    return Then;
  // An event that shows the very property appearing stands: another pass may
  // redo its work. An estimate or a rule of thumb yields to a replay.
  if (Cause.Sure == Confidence::Traced && !IsPressure)
    return Cause;
  bool WasTraced = Cause.Sure == Confidence::Traced;
  Cause.Sure = Confidence::Inferred;
  if (Verdict.After.Flagged.value_or(0) * 2 <=
      Verdict.Before.Flagged.value_or(0)) {
    Cause.Reasons.push_back(reason::MostOfIt());
    return Cause;
  }
  // Other code would have spilled otherwise. The same spill means that a later
  // step made the same code again, where the ledger does not see it.
  if (WasTraced && Verdict.After.SpillBytes == Verdict.Before.SpillBytes) {
    Cause.Reasons.push_back(reason::RedoneLater());
    return Cause;
  }
  Attribution Fallback = Trace.Otherwise;
  Fallback.Sure = Confidence::Inferred;
  if (Fallback.Where == Stage::Unknown)
    Fallback.Reasons = {reason::SuspectCleared(Cause.Pass)};
  return Fallback;
}

Attribution CulpritSearch::unconfirmed() const {
  Attribution Cause = afterSuspects();
  if (Cause.Sure != Confidence::Inferred || Cause.Where == Stage::Ptxas ||
      Cause.Where == Stage::Mlir)
    return Cause;
  std::vector<const Attempt *> Helpful = implicated(/*NarrowOnly=*/false);
  if (Helpful.size() == 1) {
    Attribution Guess = Helpful.front()->Tests->Cause;
    Guess.Reasons = {reason::OnlyPassThatHelps()};
    Guess.Run = 0;
    return Guess;
  }
  if (Cause.Where != Stage::Source)
    return Cause;
  if (!Helpful.empty())
    return {Stage::Unknown,
            "",
            Confidence::Inferred,
            {reason::SeveralPassesHelp()}};
  const Attempt *Control = control();
  // Enough skips cure nearly any spill.
  if (Control && Control->cures() && Control->Verdict->Improves &&
      !hasTrait(How.What, trait::Pressure))
    return {
        Stage::Unknown, "", Confidence::Inferred, {reason::PassesTogether()}};
  if (!Control || Control->cures() || !Control->Verdict->Remaining)
    return Cause;
  Cause.Reasons.push_back(
      reason::RemainsWithoutPasses(Control->Changes.changes().size() > 1));
  // That clears the passes of adding the cost. Only of an index is it also sure
  // that none could have removed it.
  if (hasTrait(How.What, trait::AccessPattern))
    Cause.Sure = Confidence::Traced;
  return Cause;
}

Attribution CulpritSearch::conclusion() const {
  const Attempt *Proof = proof();
  Attribution Cause = Proof ? confirmed(*Proof) : unconfirmed();
  for (const Attempt &A : Attempts) {
    std::vector<std::string> Skipped = A.Changes.skippedPasses();
    if (A.cures() && Skipped.size() == 1 && Skipped.front() != Cause.Pass &&
        !llvm::is_contained(Cause.Followers, Skipped.front()) &&
        !llvm::is_contained(Cause.Enablers, Skipped.front()))
      Cause.Enablers.push_back(Skipped.front());
  }
  return Cause;
}

} // namespace gestell
