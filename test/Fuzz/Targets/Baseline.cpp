// Fuzzes baselines. Damage seldom gets past their compression, so a report is
// taken as input too, and packed first.

#include "gestell/Report/Baseline.h"
#include "../Fuzz.h"
#include "gestell/Views/Views.h"

using namespace gestell;

bool gestell::fuzz(StringRef Input) {
  Report R, Again;
  if (!accepted(readReport(Input).moveInto(R)))
    return false;
  std::string Json;
  llvm::raw_string_ostream OS(Json);
  writeBaseline(R, OS);
  require(accepted(readReport(Json).moveInto(Again)) &&
              Again.Kernels.size() == R.Kernels.size(),
          "a baseline reads back whole");
  printReport(Again, ReportFormat::Text, {}, llvm::nulls());
  for (KernelReport &K : R.Kernels)
    K.CodeSha256.clear();
  printDiff(diffReports(Again, R), DiffFormat::Text, {}, llvm::nulls());
  return true;
}
