// Calls gestell-run before and after the analysis.

#include "ProgramRunner.h"
#include "llvm/Support/FileSystem.h"

using namespace gestell;
using namespace gestell::driver;

Expected<ProcessResult> ProgramRunner::run(const DriverOptions &Options,
                                           const Toolchain &Tools,
                                           ArrayRef<std::string> Flags) const {
  Command Run;
  if (Error E = Tools.path(Tool::Run).moveInto(Run.Args.emplace_back()))
    return E;
  llvm::append_range(Run.Args, Flags);
  Run.Args.insert(Run.Args.end(), {"-o", launchFile(), "--"});
  llvm::append_range(Run.Args, Options.RunCommand);
  if (Options.Progress)
    Options.Progress("running " + quoteCommand(Options.RunCommand));

  // gestell-run exits as the program does, so only the file shows success.
  if (std::error_code Problem = llvm::sys::fs::remove(launchFile()))
    return llvm::createFileError(launchFile(), Problem);
  Expected<ProcessResult> Result = Tools.run(std::move(Run));
  if (Result && !llvm::sys::fs::exists(launchFile()))
    return llvm::make_error<ToolFailure>("gestell-run", std::move(*Result));
  return Result;
}

Expected<ProgramRunner> ProgramRunner::recordLaunches(DriverOptions &Options,
                                                      const Toolchain &Tools) {
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  ProgramRunner Runner(std::move(*Scratch));
  if (Error E = Runner.run(Options, Tools, {}).takeError())
    return E;
  Options.LaunchFiles.push_back(Runner.launchFile());
  if (Options.SaveVariants.empty())
    Options.SaveVariants = Runner.Scratch.path("variants");
  return Runner;
}

Error ProgramRunner::timeVariants(const DriverOptions &Options,
                                  const Toolchain &Tools,
                                  LaunchOverrides &Launches,
                                  Report &Whole) const {
  Expected<ProcessResult> Result =
      run(Options, Tools, {"--variants=" + Options.SaveVariants});
  if (!Result)
    return Result.takeError();
  if (std::string Output = Result->Out + Result->Err;
      Options.Diagnostics && !Output.empty())
    Options.Diagnostics(Output);
  if (!Result->succeeded())
    Whole.Remarks.push_back(text("The program that was timed, {0}, {1}.",
                                 Options.RunCommand.front(), Result->ending()));
  return readLaunchFiles(Options.LaunchFiles).moveInto(Launches.Files);
}
