// Reads a report or a baseline, once its version is known.

#include "Validate.h"
#include "ValueReader.h"
#include "gestell/Config.h"
#include "gestell/Report/Baseline.h"

namespace gestell {

/// Finds the schema first, since the rest of a newer report may be anything.
static Error checkSchema(StringRef Json) {
  JsonScanner In(Json);
  In.expect('{', "a JSON object");
  for (bool First = true; In.more('}', First);) {
    if (In.key() != "schema") {
      In.skipValue();
      continue;
    }
    uint64_t Schema = 0;
    if (In.numeral().getAsInteger(10, Schema) || Schema == 0)
      return failure("not a Gestell report: its \"schema\" is not a version "
                     "number; save one with gestell-lower --format=json");
    if (Schema > ReportSchema)
      return failure("the report has schema {0}, and Gestell {1} reads up to "
                     "schema {2}; open it with a newer Gestell",
                     Schema, GESTELL_VERSION, ReportSchema);
    return Error::success();
  }
  return failure("not a Gestell report: {0}; save one with gestell-lower "
                 "--format=json",
                 In.failed() ? In.fault() : "it has no \"schema\"");
}

/// A tool may have sorted the keys; this one then still comes early.
static bool isBaseline(StringRef Json) {
  JsonScanner In(Json);
  In.expect('{', "a JSON object");
  for (bool First = true; In.more('}', First); In.skipValue())
    if (StringRef Key = In.key(); Key == "baseline" || Key == "kernels")
      return Key == "baseline";
  return false;
}

Expected<Report> readReport(StringRef Json,
                            function_ref<Error(KernelReport &)> Each) {
  Json.consume_front("\xEF\xBB\xBF");
  if (Error Refused = checkSchema(Json))
    return Refused;
  if (isBaseline(Json))
    return readBaseline(Json, Each);

  JsonScanner In(Json);
  Report R;
  std::optional<std::string> Fault;
  std::string Refusal;
  auto AfterKernel = [&](KernelReport &K) {
    if (StringRef Own = findFault(K); !Own.empty())
      Fault = text("kernels[{0}] {1}", R.Kernels.size() - 1, Own);
    else if (Error E = Each(K))
      Refusal = toString(std::move(E));
    if (Fault || !Refusal.empty())
      In.fail("stopped");
  };
  ValueReader Reader(In);
  Reader.AfterKernel = AfterKernel;
  Reader.read(R);
  In.expectEnd();
  if (!Refusal.empty())
    return llvm::createStringError(Refusal);
  if (!Fault && In.failed())
    Fault = In.fault();
  if (!Fault && R.Kernels.empty() && R.Toolchain.empty() && R.Inputs.empty())
    Fault = "it has no \"toolchain\" and no \"kernels\"";
  if (Fault)
    return failure("the report is damaged: {0}; save it again with "
                   "gestell-lower --format=json",
                   *Fault);
  return R;
}

Expected<Report> readReport(StringRef Json) {
  return readReport(Json, [](KernelReport &) { return Error::success(); });
}

} // namespace gestell
