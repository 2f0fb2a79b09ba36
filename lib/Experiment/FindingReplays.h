// One finding under experiment: joins its culprit search to real replays, and
// records those in the finding.

#ifndef GESTELL_LIB_EXPERIMENT_FINDINGREPLAYS_H
#define GESTELL_LIB_EXPERIMENT_FINDINGREPLAYS_H

#include "CulpritSearch.h"

namespace gestell {

class FindingReplays {
public:
  FindingReplays(KernelReplays &Of, unsigned Index, const Replayer &Runs);

  KernelReplays &kernel() const { return Of; }
  unsigned index() const { return Index; }
  const Observation &observation() const {
    return Of.Original->Observations[Index];
  }
  Finding &finding() const { return Of.Original->Observations[Index].Found; }
  const TraceResult &trace() const { return Of.Original->Traces[Index]; }
  Conclusion &conclusion() const { return Of.Original->Conclusions[Index]; }

  /// The variants of the next round, at most \p Most; none once \p Now is over.
  std::vector<Variant> plan(CulpritSearch::Step Now, unsigned Most);
  /// Takes the results of those variants, in order, and concludes from them.
  void learn(ArrayRef<const Replay *> Results);

  /// The attempt on which a confirmed origin rests, or null.
  const CulpritSearch::Attempt *proof() const { return Search.proof(); }
  /// That attempt's entry in the finding. There must be one.
  Experiment &proofInReport() const;

private:
  KernelReplays &Of;
  unsigned Index;
  CulpritSearch Search;
  /// For each attempt, its place among the finding's experiments.
  std::vector<size_t> Recorded;
};

} // namespace gestell

#endif
