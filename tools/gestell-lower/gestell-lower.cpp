// gestell-lower: flags, one call of the driver, one view, an exit code.

#include "../Shared/StatusLine.h"
#include "LowerFlags.h"
#include "gestell/Bisect/Bisect.h"
#include "gestell/Compare/Gate.h"
#include "gestell/Patch/Patch.h"
#include "gestell/Report/Printable.h"
#include "gestell/Toolchain/Depfile.h"
#include "gestell/Toolchain/Interrupt.h"
#include "gestell/Toolchain/Mishaps.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/WithColor.h"

using namespace gestell;

namespace {

enum ExitCode : uint8_t { Ran = 0, GateFailed = 1, CouldNotRun = 2 };

constexpr const char *Overview =
    "traces GPU kernels to SASS, and names the pass behind what is wrong\n\n"
    "  gestell-lower INPUT... [options] [-- compiler flags]\n\n"
    "An INPUT is CUDA, MLIR, LLVM IR, PTX, a binary with CUDA code, a Triton "
    "cache\nfolder or a saved report; - is the standard input.\n"
    "Exit status: 0, it ran; 1, --fail-on or --verify failed; 2, it could not "
    "run.\n";

struct Outputs {
  Report Whole;
  Patch Fixes;
  std::vector<std::string> Dependencies;
  std::vector<std::string> FailedGates;
};

void printError(const Twine &Text) {
  llvm::WithColor::error(llvm::errs(), "gestell-lower")
      << printableLines(Text.str()) << '\n';
}

Error writeOutputs(const LowerFlags &Flags, const Report &R, const Patch &Fixes,
                   ArrayRef<std::string> Dependencies) {
  std::string Path = Flags.reportPath();
  ViewOptions Shown = viewFor(Flags, Path == "-" ? &llvm::outs() : nullptr);
  if (Error E = writeFileAtomically(Path, [&](raw_ostream &OS) {
        if (Flags.Format == View::Patch)
          printPatch(Fixes, OS);
        else
          printReport(R, ReportFormat(Flags.Format.getValue()), Shown, OS);
      }))
    return E;
  if (Flags.Depfile.empty())
    return Error::success();
  return writeFileAtomically(Flags.Depfile, [&](raw_ostream &OS) {
    writeDepfile(Path, Dependencies, OS);
  });
}

Error makeFixes(const LowerFlags &Flags, const Patch &Fixes) {
  bool InPlace = Flags.Fix.getNumOccurrences();
  if (Error E = InPlace ? applyPatch(Fixes) : Error::success())
    return E;
  if (Flags.Quiet || !Flags.wantsEdits())
    return Error::success();
  for (const std::string &Line : Fixes.Made)
    llvm::errs() << (InPlace ? "fixed " : "in the patch: ") << printable(Line)
                 << '\n';
  for (const std::string &Line : Fixes.LeftOut)
    llvm::errs() << "left out: " << printable(Line) << '\n';
  if (Fixes.Made.empty())
    llvm::errs() << "no edit to make\n";
  return Error::success();
}

Expected<ExitCode> judge(const LowerFlags &Flags, const Report &R,
                         ArrayRef<std::string> FailedGates) {
  ExitCode Code = Ran;
  if (Flags.Verify) {
    Expected<Verification> Checked =
        verifyExpectations(R, std::vector<std::string>(Flags.Prefixes.begin(),
                                                       Flags.Prefixes.end()));
    if (!Checked)
      return Checked.takeError();
    printVerification(*Checked, R, viewFor(Flags, &llvm::errs()), llvm::errs());
    if (!Checked->passed())
      Code = GateFailed;
  }
  for (const std::string &Why : FailedGates) {
    printError(Why);
    Code = GateFailed;
  }
  for (const InputReport &In : R.Inputs) {
    if (In.Failure.empty())
      continue;
    printError(describeFailure(In));
    Code = CouldNotRun;
  }
  return Code;
}

/// Analyses \p Inputs, under the settings that \p Flags now have.
Error analyzeGroup(const LowerFlags &Flags, ArrayRef<std::string> Inputs,
                   DriverOptions Options, Outputs &Into) {
  std::optional<Gate> Limit;
  if (Flags.FailOn.getNumOccurrences())
    if (Error E = Gate::parse(Flags.FailOn).moveInto(Limit))
      return E;
  Expected<std::vector<Kind>> Accepted = acceptedKinds(Flags, Options);
  if (!Accepted)
    return Accepted.takeError();

  Toolchain Tools(Flags.toolchainOptions());
  StatusLine Status;
  if (!Flags.Quiet)
    Status.attach(Options);
  llvm::scope_exit Clear([&] { Status.clear(); });
  Expected<Report> R = analyze(Inputs, Options, Tools, &Into.Dependencies);
  if (!R)
    return R.takeError();
  Mishaps Meanwhile;
  if (Tools.options().Chosen.count(Tool::Clang))
    bisectFindings(*R, Options, Tools.options());
  if (!Flags.Python.empty())
    replayTriton(*R, Flags.Python, Options, Tools);
  Error Unplanned = Flags.wantsEdits()
                        ? planFixes(*R, *Accepted, Inputs, Options, Tools)
                              .moveInto(Into.Fixes)
                        : Error::success();
  if (Error E = Meanwhile.orFullDisk(std::move(Unplanned)))
    return E;
  if (std::optional<std::string> Why = Limit ? Limit->check(*R) : std::nullopt)
    Into.FailedGates.push_back("--fail-on=" + Flags.FailOn + ": " + *Why);
  if (Into.Whole.Inputs.empty())
    Into.Whole = std::move(*R);
  else
    mergeReports(Into.Whole, std::move(*R));
  return Error::success();
}

/// Leaves \p Flags with the settings of the first group, which choose the view.
Error analyzeGroups(LowerFlags &Flags, ArrayRef<InputGroup> Groups,
                    Outputs &Into) {
  bool IsAlone = Groups.size() == 1, Timeline = Flags.Format == View::Html;
  for (const InputGroup &Group : Groups) {
    if (&Group != Groups.begin())
      if (Error E = Flags.applySettings(Group.SettingsFile, /*ForLower=*/true))
        return E;
    Expected<DriverOptions> Options = optionsFrom(Flags);
    if (!Options)
      return Options.takeError();
    Options->Timeline = Timeline;
    // The kernel may be in another group, and a build has files with none.
    Options->AllowEmpty |= !IsAlone && (!Options->KernelPattern.empty() ||
                                        !Options->BuildDir.empty());
    if (!Group.SettingsFile.empty())
      Into.Dependencies.push_back(absolutePath(Group.SettingsFile));
    Error Failed = analyzeGroup(Flags, Group.Inputs, *Options, Into);
    if (Failed && IsAlone)
      return Failed;
    if (Failed)
      Into.Whole.Inputs.emplace_back(InputReport{Group.Inputs[0], "unknown"})
          .Failure = toString(std::move(Failed));
  }
  if (IsAlone)
    return Error::success();
  Into.Whole.Passes = tabulatePasses(Into.Whole.Kernels);
  if (Error E = Flags.applySettings(Groups[0].SettingsFile, /*ForLower=*/true))
    return E;
  if (Into.Whole.Kernels.empty() &&
      !cantFail(Flags.driverOptions()).AllowEmpty &&
      llvm::all_of(Into.Whole.Inputs,
                   [](const InputReport &In) { return In.Failure.empty(); }))
    return failure("no input has a kernel to analyse; check --kernel");
  return Error::success();
}

Expected<ExitCode> run(LowerFlags &Flags, Outputs &Found) {
  Expected<std::vector<InputGroup>> Groups = groupBySettings(Flags);
  if (!Groups)
    return Groups.takeError();
  if (Error E =
          Flags.applySettings(Groups->front().SettingsFile, /*ForLower=*/true))
    return E;
  if (Flags.PrintTools) {
    if (Error E = writeFileAtomically("-", [&](raw_ostream &OS) {
          Toolchain(Flags.toolchainOptions()).print(OS);
        }))
      return E;
    return Ran;
  }
  if (Error E = analyzeGroups(Flags, *Groups, Found))
    return E;
  if (Error E = protect(Flags, Found.Dependencies))
    return E;
  if (Error E = makeFixes(Flags, Found.Fixes))
    return E;
  if (Error E =
          writeOutputs(Flags, Found.Whole, Found.Fixes, Found.Dependencies))
    return E;
  return judge(Flags, Found.Whole, Found.FailedGates);
}

} // namespace

int main(int Count, char **Arguments) {
  endCleanlyWhenExhausted("gestell-lower", CouldNotRun);
  endCleanlyOnSignals();
  LowerFlags Flags;
  Outputs Found;
  ExitCode Code = CouldNotRun;
  Error Failed = Flags.parse(Count, Arguments, Overview);
  if (!Failed)
    Failed = run(Flags, Found).moveInto(Code);
  handleAllErrors(std::move(Failed), [](const llvm::ErrorInfoBase &Problem) {
    // A reader such as `head` has seen all that it wanted.
    if (Problem.convertToErrorCode() != std::errc::broken_pipe)
      printError(Problem.message());
  });
  // Taking a large report apart would only cost time.
  _Exit(Code);
}
