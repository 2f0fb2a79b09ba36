// The thresholds of a search. docs/measurements.md says how they fare.

#include "Choice.h"
#include <cmath>

namespace gestell::search {

std::optional<Severity> severityOf(double Speedup, bool InDoubt) {
  // A warning should be worth 5%. The best of some thirty estimates is likely
  // to err on the good side, so it must promise more.
  constexpr double ForNote = 1.05, ForWarning = 1.12;
  if (Speedup < ForNote)
    return std::nullopt;
  return Speedup >= ForWarning && !InDoubt ? Severity::Warning : Severity::Note;
}

bool isAsGood(double Speedup, double Best) {
  // On a scale of ratios: 1.16 of 1.2, and 3.6 of 5.
  constexpr double Share = 0.8;
  return Speedup >= std::pow(Best, Share);
}

bool isHalfOf(double Speedup, double Best) {
  return Speedup > 0 && 2 * (1 - 1 / Speedup) >= 1 - 1 / Best;
}

unsigned chooseNarrowest(ArrayRef<Contender> All) {
  double Best = 1;
  for (const Contender &C : All)
    Best = std::max(Best, C.Speedup);
  unsigned Chosen = NoIndex;
  for (auto [Index, C] : llvm::enumerate(All))
    if (C.Speedup > 1 && isAsGood(C.Speedup, Best) &&
        (Chosen == NoIndex || std::tie(C.Breadth, All[Chosen].Speedup) <
                                  std::tie(All[Chosen].Breadth, C.Speedup)))
      Chosen = Index;
  return Chosen;
}

} // namespace gestell::search
