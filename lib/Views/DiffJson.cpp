// A diff as JSON.

#include "Formats.h"
#include "gestell/Compare/Totals.h"
#include "gestell/Report/JsonWriter.h"

namespace gestell {

static void writeSide(StringRef Name, const KernelReport *K, JsonWriter &Json) {
  if (!K)
    return Json(Name, std::optional<unsigned>());
  Json.key(Name);
  Json.object([&] {
    Json("name", K->Name);
    Json("arch", K->Arch);
    Json("code_sha256", K->CodeSha256);
    for (const Metric &M : kernelMetrics())
      Json(M.Name, M.Read(*K));
    Json("instructions", countInstructions(*K));
  });
}

static void writeKernel(const KernelDiff &K, JsonWriter &Json) {
  Json("name", K.Name);
  Json("demangled", K.Demangled);
  Json("verdict", K.Result);
  Json("regressions", K.Regressions);
  Json("improvements", K.Improvements);
  Json("price", K.Price);
  Json("no_gain", K.NoGain);
  Json("time", K.Time);
  Json("lines", K.Lines);
  Json("origin", K.Cause);
  Json("experiments", K.Experiments);
  Json.orNull("not_compared", K.NotCompared);
  writeSide("old", K.Old, Json);
  writeSide("new", K.New, Json);
  Json("loops", K.Loops);
  Json("opcodes", K.Opcodes);
}

void writeDiff(const ReportDiff &D, raw_ostream &OS) {
  JsonWriter Json(OS);
  Json.object([&] {
    Json("schema", ReportSchema);
    Json("old_toolchain", D.Old->Toolchain);
    Json("new_toolchain", D.New->Toolchain);
    DiffTotals Totals = totalsOf(D);
    Json("totals", Totals.All);
    Json("by_cause", Totals.ByCause);
    Json.key("kernels");
    Json.array(D.Kernels, [&](const KernelDiff &K) {
      Json.object([&] { writeKernel(K, Json); });
    });
  });
  OS << '\n';
}

} // namespace gestell
