// Sums up what each pass costs and gains, over the kernels that were searched.

#include "gestell/Report/Names.h"
#include <cmath>

namespace gestell {

/// Three decimals are more than an estimate deserves, and read back exactly.
static double roundedRatio(double Ratio) {
  constexpr double Steps = 1e3;
  return std::round(Ratio * Steps) / Steps;
}

static void addKernel(PassReport &Row, double Speedup, StringRef Kernel) {
  ++Row.Kernels;
  ++Row.Changed;
  Row.Faster += Speedup >= TellingSpeedup;
  Row.Slower += Speedup * TellingSpeedup <= 1;
  if (Speedup * TellingSpeedup <= 1 && Speedup < Row.Worst)
    Row.WorstKernel = Kernel;
  Row.Best = std::max(Row.Best, Speedup);
  Row.Worst = std::min(Row.Worst, Speedup);
}

std::vector<PassReport> tabulatePasses(ArrayRef<KernelReport> Kernels) {
  std::map<std::string, PassReport> Rows;
  std::map<std::string, double> SumsOfLogs;
  for (const KernelReport &K : Kernels) {
    if (!K.Search || !K.Estimate || K.Estimate->Microseconds <= 0)
      continue;
    for (const std::string &Pass : K.Search->IdlePasses)
      ++Rows[Pass].Kernels;
    for (const VariantReport &V : K.Variants) {
      if (K.speedupOf(V) <= 0)
        continue;
      double Speedup = 1 / K.speedupOf(V);
      for (const std::string &Pass : V.SkippedPasses) {
        addKernel(Rows[Pass], Speedup, qualifiedName(K));
        SumsOfLogs[Pass] += std::log(Speedup);
      }
    }
  }

  std::vector<PassReport> Table;
  for (auto &[Pass, Row] : Rows) {
    if (!Row.Changed)
      continue;
    Row.Pass = Pass;
    Row.Speedup = roundedRatio(std::exp(SumsOfLogs[Pass] / Row.Changed));
    Row.Best = roundedRatio(Row.Best);
    Row.Worst = roundedRatio(Row.Worst);
    Table.push_back(std::move(Row));
  }
  llvm::stable_sort(Table, [](const PassReport &A, const PassReport &B) {
    return std::tie(B.Slower, A.Speedup) < std::tie(A.Slower, B.Speedup);
  });
  return Table;
}

} // namespace gestell
