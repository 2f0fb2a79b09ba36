// Fuzzes the reader of saved reports, and the views and the diff that trust
// what it accepted.

#include "../Fuzz.h"
#include "gestell/Views/Views.h"

using namespace gestell;

static std::string written(const Report &R) {
  std::string Json;
  llvm::raw_string_ostream OS(Json);
  writeReport(R, OS);
  return Json;
}

bool gestell::fuzz(StringRef Input) {
  Report R, Again;
  if (!accepted(readReport(Input).moveInto(R)))
    return false;
  std::string Json = written(R);
  require(accepted(readReport(Json).moveInto(Again)) && written(Again) == Json,
          "a report reads back equal");

  ViewOptions Everything;
  Everything.Notes = Everything.Summary = Everything.AllExperiments = true;
  Everything.Width = 60;
  for (ReportFormat Format : {ReportFormat::Text, ReportFormat::Sarif,
                              ReportFormat::Listing, ReportFormat::Facts})
    printReport(R, Format, Everything, llvm::nulls());
  // Give the diff something to align.
  for (KernelReport &K : Again.Kernels) {
    K.CodeSha256.clear();
    std::reverse(K.Instructions.begin(), K.Instructions.end());
    for (auto [Index, I] : llvm::enumerate(K.Instructions))
      I.Offset = 16 * Index;
  }
  ReportDiff Changes = diffReports(R, Again);
  for (DiffFormat Format :
       {DiffFormat::Text, DiffFormat::Json, DiffFormat::Markdown})
    printDiff(Changes, Format, Everything, llvm::nulls());
  mergeReports(R, std::move(Again));
  return true;
}
