// Reads the files given to --profile, each of which may hold several pages.

#include "Metrics.h"
#include "Table.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gestell {

using namespace profile;

std::optional<double> ProfiledLaunch::metric(const std::string &Name) const {
  auto Found = Metrics.find(Name);
  return Found == Metrics.end() ? std::nullopt : std::optional(Found->second);
}

static bool startsPage(const Row &R) {
  return field(R, 0) == "ID" || field(R, 0) == "Kernel Name";
}

static void remarkOnColumns(Profile &Into, StringRef File, StringRef Page) {
  std::string Remark =
      text("No column of the {0} in '{1}' is one that Gestell recognises, so "
           "it adds no measurement; collect with `ncu --set full`, and keep "
           "the headings that ncu exports.",
           Page, File);
  if (!llvm::is_contained(Into.Remarks, Remark))
    Into.Remarks.push_back(std::move(Remark));
}

static Error addPages(Profile &Into, StringRef File, ArrayRef<Row> Rows) {
  size_t Before = Into.Code.size() + Into.Launches.size();
  ArrayRef<Row> Previous;
  while (!Rows.empty()) {
    ArrayRef<Row> Page =
        Rows.take_front(1 + Rows.drop_front().take_until(startsPage).size());
    Rows = Rows.drop_front(Page.size());
    if (field(Page.front(), 0) == "ID") {
      Expected<std::vector<ProfiledLaunch>> Launches = readMetricsPage(Page);
      if (!Launches)
        return Launches.takeError();
      if (!Launches->empty() && llvm::none_of(*Launches, hasKnownMetric))
        remarkOnColumns(Into, File, "page of metrics");
      for (ProfiledLaunch &Launch : *Launches) {
        Launch.File = File.str();
        Into.Launches.push_back(std::move(Launch));
      }
    } else if (Page == Previous) {
      // The profiler prints some launches twice over.
      Previous = {};
    } else {
      Previous = Page;
      Expected<ProfiledCode> Code = readSourcePage(Page);
      if (!Code)
        return Code.takeError();
      if (!Code->HasExecutions && !Code->HasAccesses && !Code->HasSamples)
        remarkOnColumns(Into, File, "source page");
      Code->File = File.str();
      Into.Code.push_back(std::move(*Code));
    }
  }
  if (Into.Code.size() + Into.Launches.size() == Before)
    return failure("it lists no launch; check ncu's --kernel-name filter");
  return Error::success();
}

static Error inProfile(StringRef File, Error Cause) {
  if (!Cause)
    return Cause;
  return failure("cannot read the profile '{0}': {1}", File,
                 llvm::toString(std::move(Cause)));
}

Error addExport(Profile &Into, StringRef File, StringRef Csv) {
  Expected<std::vector<Row>> Rows = readRows(Csv);
  return inProfile(File, Rows ? addPages(Into, File, *Rows) : Rows.takeError());
}

static Error addNcuReport(Profile &Into, const std::string &Path,
                          NcuRunner RunNcu) {
  const std::vector<std::string> Pages[] = {
      {"--page", "raw", "--print-units", "base"},
      {"--page", "source", "--print-source", "sass"}};
  for (const std::vector<std::string> &Page : Pages) {
    std::vector<std::string> Arguments = {"--import", Path, "--csv",
                                          "--print-kernel-base", "mangled"};
    llvm::append_range(Arguments, Page);
    Expected<std::string> Csv = RunNcu(Arguments);
    if (!Csv)
      return inProfile(Path, Csv.takeError());
    if (Error Failed = addExport(Into, Path, *Csv))
      return Failed;
  }
  return Error::success();
}

Expected<Profile> readProfile(ArrayRef<std::string> Paths, NcuRunner RunNcu) {
  Profile P;
  llvm::StringSet<> Seen;
  for (const std::string &Path : Paths) {
    if (!Seen.insert(Path).second)
      continue;
    auto File = llvm::MemoryBuffer::getFile(Path);
    if (!File)
      return inProfile(Path, llvm::errorCodeToError(File.getError()));
    StringRef Bytes = (*File)->getBuffer();
    // Excel saves text with tabs in UTF-16, and so does PowerShell's `>`.
    std::string Utf8;
    if (ArrayRef<char> Raw(Bytes.data(), Bytes.size());
        llvm::hasUTF16ByteOrderMark(Raw) &&
        llvm::convertUTF16ToUTF8String(Raw, Utf8))
      Bytes = Utf8;
    bool IsReport = Bytes.starts_with(StringRef("NVR\0", 4)) ||
                    StringRef(Path).ends_with(".ncu-rep");
    if (Error Failed = IsReport ? addNcuReport(P, Path, RunNcu)
                                : addExport(P, Path, Bytes))
      return Failed;
  }
  return P;
}

} // namespace gestell
