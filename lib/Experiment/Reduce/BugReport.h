// The words around a reduced kernel: its lit test, and a report for a
// compiler's bug tracker.

#ifndef GESTELL_LIB_EXPERIMENT_REDUCE_BUGREPORT_H
#define GESTELL_LIB_EXPERIMENT_REDUCE_BUGREPORT_H

#include "Oracle.h"

namespace gestell::reduce {

/// The replays that the test allows itself, to settle the culprit.
constexpr unsigned TestBudget = 8;

/// \p IR under the RUN line and the expectation that make it a test.
std::string asLitTest(StringRef IR, const Finding &Original, StringRef Arch,
                      const Oracle &Judge);

struct Reduction {
  const TracedKernel &Original;
  const Finding &Was;
  const TracedKernel &Reduced;
  unsigned Index;
  /// The whole of reduced.ll.
  StringRef Test;
  unsigned InstructionsBefore;
  bool CutShort;
  /// Why there is no pass.ll, though a pass of LLVM is to blame.
  std::string WhyNoPassTest;
};

std::string bugReport(const Reduction &R, const Oracle &Judge,
                      const Toolchain &Tools);

} // namespace gestell::reduce

#endif
