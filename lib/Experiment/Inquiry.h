// Settles the origin of one finding: which replays to run, and what follows
// from their results. The culprit is the pass on which ledger and experiment
// agree; another whose absence helps is an enabler.

#ifndef GESTELL_LIB_EXPERIMENT_INQUIRY_H
#define GESTELL_LIB_EXPERIMENT_INQUIRY_H

#include "Replay.h"

namespace gestell {

class Inquiry {
public:
  enum class Part : uint8_t {
    Suspects, ///< The ledger's suspects, with the passes that redo their work.
    Search,   ///< The other optional passes, if no suspect held.
    Enablers, ///< What a confirmed culprit needed.
  };

  Inquiry(Patient &Of, unsigned Index, const Replayer &Runs);

  Patient &patient() const { return Of; }
  unsigned index() const { return Index; }
  Finding &finding() const { return Of.Original->Seen[Index].Found; }

  /// The trials of the next round, at most \p Most; none once \p Now is over.
  std::vector<Trial> next(Part Now, unsigned Most);
  /// Takes the results of those trials, in order.
  void learn(ArrayRef<const Replay *> Results);
  /// Writes the origin that the results so far support into the finding.
  void conclude();

  struct Attempt {
    Trial Change;
    /// The suspect that it tests, or NoIndex in a search.
    unsigned Accused = NoIndex;
    const Replay *Result = nullptr;
    unsigned Recorded = NoIndex; ///< Among the finding's experiments.
    /// The origin that the finding has in the replay, if it is still there.
    const Suspicion *Remaining = nullptr;
  };
  /// The attempt on which a confirmed origin rests, or null.
  const Attempt *proof() const;

private:
  const Experiment &outcome(const Attempt &A) const {
    return finding().Experiments[A.Recorded];
  }
  bool holds(const Attempt &A) const { return A.Result && outcome(A).Removed; }
  bool wasTried(const Trial &Change) const;
  bool sourceIsCertain() const;
  const Attempt *lastOn(unsigned Accused) const;
  std::optional<Trial> extensionOf(const Attempt &A) const;

  std::vector<Attempt> suspectRound() const;
  std::vector<Attempt> skipsOf(ArrayRef<std::string> Passes) const;
  std::vector<Attempt> searchRound() const;
  std::vector<Attempt> enablerRound() const;

  Origin confirmed(const Attempt &Proof) const;
  Origin unconfirmed() const;
  Origin bestGuess() const;

  Patient &Of;
  unsigned Index;
  const Replayer &Runs;
  const Suspicion &Lead;
  std::vector<Attempt> Attempts;
  size_t Learnt = 0;
};

/// The command that repeats the compile with stock tools; empty if none does.
std::string stockCommand(const Replayer &Runs);

/// Gives the proof of \p Done a command that shows the same with stock tools,
/// if there is one. A stock flag is offered only after it was seen to work.
void addStockCommand(const Inquiry &Done, const Replayer &Runs);

} // namespace gestell

#endif
