// Settles the origin of one finding: which replays to run, and what follows
// from their results. It compiles nothing itself.
//
// A replay that removes the finding shows that a pass was needed, not that it
// was the author. So the culprit is the pass on which ledger and replay agree,
// and any other whose absence helps is an enabler.
//
// 1. The tracer's suspects are tried in order. If the finding comes back
// through
//    another pass, that one is left out as well.
// 2. If the source is suspected without proof, a control replay leaves out all
//    the passes that changed the finding's instructions. If the finding
//    remains, none of them brought it in.
// 3. If doubt remains, those passes are left out one by one, and then any
// other.
// 4. On request, a confirmed culprit's enablers are sought.

#ifndef GESTELL_LIB_EXPERIMENT_CULPRITSEARCH_H
#define GESTELL_LIB_EXPERIMENT_CULPRITSEARCH_H

#include "Judge.h"

namespace gestell {

class CulpritSearch {
public:
  enum class Step : uint8_t { Suspects, OtherPasses, Enablers };

  struct Options {
    Kind What = Kind::Spill;
    /// The passes that changed the module, the latest first.
    std::vector<std::string> Passes;
    bool HasLoops = false;
    std::function<bool(const Variant &)> CanRun;
  };

  struct Attempt {
    enum class Purpose : uint8_t { Suspect, Control, Author, OtherPass };
    Variant Changes;
    Purpose For = Purpose::OtherPass;
    /// What it tests: one of the trace's suspects or authors, or null.
    const Suspect *Tests = nullptr;
    /// Empty until it is learnt.
    std::optional<Judgement> Verdict;

    bool cures() const { return Verdict && Verdict->cures(); }
    Effect sought() const { return Tests ? Tests->Proves : Effect::Removes; }
  };

  /// \p Trace must outlive the search.
  CulpritSearch(const TraceResult &Trace, Options How);

  /// Plans the next round, of at most \p Most attempts; none once \p Now is
  /// over. Each must be learnt, in order, before the next round.
  ArrayRef<Attempt> plan(Step Now, unsigned Most);
  void learn(Judgement Verdict);

  ArrayRef<Attempt> attempts() const { return Attempts; }
  /// The attempt on which a confirmed origin rests, or null.
  const Attempt *proof() const;
  /// The origin that the results so far support.
  Attribution conclusion() const;

private:
  using Round = std::vector<Attempt>;

  const Attribution &firstSuspect() const {
    return Trace.Suspects.front().Cause;
  }
  const Attempt *find(const Variant &Changes) const;
  const Attempt *lastOn(const Suspect &S) const;
  const Attempt *control() const;
  void propose(Round &Into, Attempt A) const;
  std::optional<Variant> extensionOf(const Attempt &A) const;

  Round suspectRound() const;
  Round otherPassRound() const;
  Round enablerRound() const;

  const Attempt *suspectProof() const;
  bool implicates(const Attempt &A) const;
  std::vector<const Attempt *> implicated(bool NarrowOnly) const;
  Attribution confirmed(const Attempt &Proof) const;
  Attribution afterSuspects() const;
  Attribution unconfirmed() const;

  const TraceResult &Trace;
  Options How;
  std::vector<Attempt> Attempts;
  size_t Learnt = 0;
};

} // namespace gestell

#endif
