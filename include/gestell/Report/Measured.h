// What a profile adds to a report.

#ifndef GESTELL_REPORT_MEASURED_H
#define GESTELL_REPORT_MEASURED_H

#include "gestell/LLVM.h"

namespace gestell {

struct MeasuredInstruction {
  uint64_t Executions = 0;

  template <typename Fields> void fields(Fields &F) {
    F("executions", Executions);
  }
};

struct MeasuredFinding {
  /// What was measured, as a phrase for a reader.
  std::string Summary;

  template <typename Fields> void fields(Fields &F) { F("summary", Summary); }
};

struct MeasuredKernel {
  /// What was measured, a sentence each.
  std::vector<std::string> Summary;

  template <typename Fields> void fields(Fields &F) { F("summary", Summary); }
};

} // namespace gestell

#endif
