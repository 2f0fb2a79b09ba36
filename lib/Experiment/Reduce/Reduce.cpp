// --reduce.

#include "gestell/Experiment/Experiments.h"

namespace gestell {

Error reduceFinding(ArrayRef<Examination *>, Kind, const Recipe &,
                    const Toolchain &, const ExperimentOptions &, StringRef) {
  return failure("this build cannot reduce a finding");
}

} // namespace gestell
