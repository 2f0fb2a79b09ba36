// Two compiles of one input have equal digests up to the run at which they
// part. That run had the same code to work on, so it differs by itself, and
// whatever differs later may only follow from it.

#include "Divergence.h"
#include "gestell/Wording/Differences.h"

namespace gestell {

using difference::originFor;

static bool isOfInput(const DigestReport &D) { return D.Phase == "input"; }

std::optional<uint32_t> WatchedRuns::input(StringRef Part) const {
  for (const DigestReport &D : Digests.take_while(isOfInput))
    if (D.Pass == Part)
      return D.Digest;
  return std::nullopt;
}

static bool isSameRun(const DigestReport &A, const DigestReport &B) {
  return std::tie(A.Level, A.Pass, A.Phase, A.Run) ==
         std::tie(B.Level, B.Pass, B.Phase, B.Run);
}

/// Orders the next run of one side against that of the other. The least is the
/// one that the other side lacks. \p Shared is its last run that both have.
static auto rankOfNext(const WatchedRuns &Own, const DigestReport *Shared,
                       const WatchedRuns &Other) {
  const DigestReport &Next = Own.Digests.front();
  bool ComesLater = llvm::any_of(
      Other.Digests, [&](const DigestReport &D) { return isSameRun(D, Next); });
  // Two pipelines may differ in passes that did nothing, so positions count
  // from the last run that they share.
  bool Follows =
      Shared && Shared->Level == Next.Level && Shared->Phase == Next.Phase;
  return std::tuple(Next.Level, llvm::is_contained(Other.Passes, Next.Pass),
                    Next.Phase != "optimizer", Next.Phase == "machine",
                    Next.Phase == "selection",
                    Next.Position - (Follows ? Shared->Position : 0),
                    ComesLater);
}

static Origin blameRun(const DigestReport &Run, const Message &Why) {
  Origin Cause = originFor(Why, Stage::Llvm, Confidence::Traced, Run.Pass);
  Cause.Run = Run.Run;
  Cause.RunPhase = Run.Phase;
  return Cause;
}

static std::optional<Origin> firstUnequalRun(WatchedRuns Old, WatchedRuns New) {
  Old.Digests = Old.Digests.drop_while(isOfInput);
  New.Digests = New.Digests.drop_while(isOfInput);
  const DigestReport *OldShared = nullptr, *NewShared = nullptr;
  while (!Old.Digests.empty() && !New.Digests.empty() &&
         isSameRun(Old.Digests.front(), New.Digests.front())) {
    OldShared = &Old.Digests.consume_front();
    NewShared = &New.Digests.consume_front();
    if (OldShared->Digest != NewShared->Digest)
      return blameRun(*NewShared, difference::ActsOtherwise());
  }
  if (Old.Digests.empty() && New.Digests.empty())
    return std::nullopt;
  bool InNew = Old.Digests.empty() ||
               (!New.Digests.empty() && rankOfNext(New, NewShared, Old) <
                                            rankOfNext(Old, OldShared, New));
  const DigestReport &Run = (InNew ? New : Old).Digests.front();
  return blameRun(Run, llvm::is_contained((InNew ? Old : New).Passes, Run.Pass)
                           ? difference::ActsOnOneSide(InNew)
                           : difference::RanOnOneSide(InNew));
}

std::optional<Origin> findDivergence(const WatchedRuns &Old,
                                     const WatchedRuns &New) {
  std::optional<Origin> First = firstUnequalRun(Old, New);
  if (First && First->RunPhase == "unwatched")
    return originFor(difference::NotWatched(), Stage::Unknown,
                     Confidence::Inferred);
  // A pass may change what later passes know and no instruction, as one that
  // infers attributes does. So if the pipelines differ in just one, it is that.
  SmallVector<std::pair<StringRef, bool>> OneSided;
  for (bool InNew : {false, true})
    for (const std::string &Pass : (InNew ? New : Old).Passes)
      if (!llvm::is_contained((InNew ? Old : New).Passes, Pass))
        OneSided.emplace_back(Pass, InNew);
  if (OneSided.size() != 1 || (First && First->Pass == OneSided[0].first))
    return First;
  return originFor(difference::RanOnOneSide(OneSided[0].second), Stage::Llvm,
                   Confidence::Inferred, OneSided[0].first);
}

} // namespace gestell
