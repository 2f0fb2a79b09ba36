// Puts the cause of a difference into words.

#include "gestell/Wording/Differences.h"

namespace gestell {

Origin difference::originFor(const Message &Why, Stage Where, Confidence Sure,
                             StringRef Pass) {
  Origin Cause{
      Where, Pass.str(), {}, Sure, render(Why, {Language::Cuda, Pass})};
  if (!Pass.empty())
    Cause.Chain = {Cause.Pass};
  Cause.Code = Why.code();
  Cause.Clauses = {Cause.Reason};
  return Cause;
}

} // namespace gestell
