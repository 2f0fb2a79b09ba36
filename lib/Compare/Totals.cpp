// Adds up the times of a diff.

#include "gestell/Compare/Totals.h"
#include "gestell/Compare/Inventory.h"
#include <cmath>

namespace gestell {

static void addKernel(TimeTotals &Sum, const TimeDiff &Time) {
  ++Sum.Kernels;
  Sum.Slower += Time.isSlower();
  Sum.Faster += Time.isFaster();
  Sum.Old += Time.Old;
  Sum.New += Time.New;
  Sum.Mean *= std::pow(Time.ratio() / Sum.Mean, 1.0 / Sum.Kernels);
}

DiffTotals totalsOf(const ReportDiff &D) {
  DiffTotals Totals;
  std::map<StringRef, TimeTotals> ByCause;
  for (const KernelDiff &K : D.Kernels) {
    if (!K.Time)
      continue;
    addKernel(Totals.All, *K.Time);
    if (K.Cause)
      addKernel(ByCause[culpritName(*K.Cause)], *K.Time);
    if (K.Time->isSlower() || K.Time->isFaster())
      (K.Time->isSlower() ? Totals.Worst : Totals.Best).push_back(&K);
  }
  for (auto &[Cause, Sum] : ByCause)
    Totals.ByCause.emplace_back(Sum).Cause = Cause;
  llvm::stable_sort(
      Totals.ByCause, [](const TimeTotals &A, const TimeTotals &B) {
        return A.Kernels * std::log(A.Mean) > B.Kernels * std::log(B.Mean);
      });
  auto IsSlower = [](const KernelDiff *A, const KernelDiff *B) {
    return A->Time->ratio() > B->Time->ratio();
  };
  llvm::stable_sort(Totals.Worst, IsSlower);
  llvm::stable_sort(Totals.Best,
                    [&](auto *A, auto *B) { return IsSlower(B, A); });
  return Totals;
}

} // namespace gestell
