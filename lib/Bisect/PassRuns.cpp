// Every clang from 19 on takes -opt-bisect-limit=N, which leaves out the
// optional passes after the Nth, and prints a line for each.

#include "PassRuns.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Report/Places.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::bisect;

std::vector<PassRun> bisect::parsePassRuns(StringRef Log) {
  std::vector<PassRun> Runs;
  for (StringRef Line : llvm::split(Log, '\n')) {
    PassRun Run;
    if (!Line.consume_front("BISECT: running pass (") ||
        Line.consumeInteger(10, Run.Number) || !Line.consume_front(") "))
      continue;
    auto [Pass, Unit] = Line.rsplit(" on ");
    Run.Pass = Pass;
    // The code generator does not say whose loop it is.
    if (Unit == "loop" && !Runs.empty())
      Run.Function = Runs.back().Function;
    else if (Unit != "[module]" && !Unit.starts_with("module "))
      Run.Function = Unit.substr(Unit.rfind(' ') + 1).trim("()");
    Runs.push_back(std::move(Run));
  }
  return Runs;
}

DriverOptions bisect::cutShort(const Recompiler &Side, const KernelReport &K,
                               unsigned Limit) {
  return Side.optionsFor(&K, text("-opt-bisect-limit={0}", Limit));
}

static Error rename(std::vector<PassRun> &Runs, const Toolchain &Tools) {
  std::string Titles;
  for (const PassRun &Run : Runs)
    Titles += Run.Pass + '\n';
  Expected<ScratchFolder> Folder = ScratchFolder::create();
  Expected<std::string> File =
      Folder ? Folder->write("titles", Titles) : Folder.takeError();
  Expected<ProcessResult> Named =
      File ? Tools.runChecked(Tool::Compile, {"--name-passes", *File})
           : File.takeError();
  if (!Named)
    return Named.takeError();
  for (auto [Run, Name] : llvm::zip(Runs, splitLines(Named->Out)))
    Run.Pass = Name;
  return Error::success();
}

std::vector<PassRun> bisect::passRunsOf(const Recompiler &Side,
                                        const KernelReport &K) {
  std::string Log;
  DriverOptions Options =
      cutShort(Side, K, std::numeric_limits<int>::max() - 1);
  Options.Diagnostics = [&](StringRef Said) { Log += Said; };
  if (llvm::errorToBool(Side.compile(Options).takeError()))
    return {};
  std::vector<PassRun> Runs = parsePassRuns(Log);
  llvm::erase_if(Runs, [&](const PassRun &Run) {
    return !Run.Function.empty() && Run.Function != K.Name;
  });
  if (llvm::errorToBool(rename(Runs, Side.Tools)))
    return {};
  return Runs;
}

bool bisect::uncoversFindings(StringRef Pass) {
  return roleOf(Pass) < PassRole::Simplifier || Pass == "infer-address-spaces";
}

std::optional<size_t>
bisect::firstThatShows(size_t Count,
                       function_ref<std::optional<bool>(size_t)> Shows) {
  // A compile that is cut short can crash, mostly for a long stretch of steps.
  constexpr unsigned MostFailures = 3;
  if (!Count)
    return std::nullopt;
  size_t Low = 0, High = Count - 1;
  for (unsigned Failures = 0; Low != High;) {
    size_t Middle = High - 1 - ((High - 1 - Low) >> (Failures + 1));
    std::optional<bool> Result = Shows(Middle);
    if (!Result && ++Failures > MostFailures)
      return std::nullopt;
    if (Result == true)
      High = Middle;
    else if (Result == false)
      Low = Middle + 1;
  }
  return Low;
}
