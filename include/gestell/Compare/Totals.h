// The times of a whole diff: in all, by kernel and by cause.

#ifndef GESTELL_COMPARE_TOTALS_H
#define GESTELL_COMPARE_TOTALS_H

#include "gestell/Compare/Diff.h"

namespace gestell {

/// Some kernels whose times could be compared.
struct TimeTotals {
  /// A pass, or else a stage; empty for all kernels.
  std::string Cause;
  unsigned Kernels = 0;
  unsigned Slower = 0;
  unsigned Faster = 0;
  double Old = 0;
  double New = 0;
  /// The geometric mean of NEW's time over OLD's.
  double Mean = 1;

  template <typename Fields> void fields(Fields &F) {
    F.orNull("cause", Cause);
    F("kernels", Kernels);
    F("slower", Slower);
    F("faster", Faster);
    F("old_us", Old);
    F("new_us", New);
    F("geometric_mean", Mean);
  }
};

struct DiffTotals {
  TimeTotals All;
  /// For the kernels that differ, the most harmful cause first.
  std::vector<TimeTotals> ByCause;
  /// The kernels that are slower and faster, each from the furthest.
  std::vector<const KernelDiff *> Worst, Best;
};

DiffTotals totalsOf(const ReportDiff &D);

} // namespace gestell

#endif
