// Declares the driver's command-line options, and reads them.

#include "gestell/Driver/Flags.h"
#include "Validate.h"
#include "gestell/Config.h"
#include "gestell/Driver/Settings.h"
#include "gestell/Report/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"

using namespace gestell;
namespace cl = llvm::cl;

struct DriverFlags::Options {
  using Text = cl::opt<std::string>;
  using List = cl::list<std::string>;

  cl::OptionCategory Analysis{"Analysis options"};
  List Archs{"arch", cl::CommaSeparated, cl::value_desc("sm_90,..."),
             cl::desc("The targets (default: the input's own, else sm_90)"),
             cl::cat(Analysis)};
  Text Kernel{"kernel", cl::value_desc("regex"),
              cl::desc("Only these kernels, by mangled or demangled name"),
              cl::cat(Analysis)};
  Text Block{
      "block", cl::value_desc("X[,Y[,Z]]"),
      cl::desc("The block (default: what the kernel or its launch says)"),
      cl::cat(Analysis)};
  cl::opt<unsigned> DynamicShared{
      "dynamic-shared", cl::value_desc("bytes"),
      cl::desc("The dynamic shared memory of a block"), cl::cat(Analysis)};
  List Grids{
      "grid", cl::value_desc("[KERNEL:]X[,Y[,Z]]"),
      cl::desc("The grid (default: what the launch says, else a large one)"),
      cl::cat(Analysis)};
  List Parameters{
      "param", cl::value_desc("[KERNEL:]NAME=VALUE"),
      cl::desc("An argument, by its name, its number or a field's name"),
      cl::cat(Analysis)};
  List LaunchFiles{
      "launch", cl::value_desc("file"),
      cl::desc("Take each kernel's launch from this file of gestell-run"),
      cl::cat(Analysis)};
  Text Gpu{"gpu", cl::value_desc("name"),
           cl::desc("The GPU that times are estimated for, such as h100"),
           cl::cat(Analysis)};
  cl::opt<bool> DebugTracers{
      "debug-tracers",
      cl::desc("Print each step by which an origin was decided"),
      cl::cat(Analysis)};
  cl::opt<bool> ShowIR{
      "show-ir", cl::desc("Show the IR just before and after each guilty run"),
      cl::cat(Analysis)};
  cl::opt<unsigned> Experiments{
      "experiments", cl::value_desc("N"),
      cl::desc(
          "At most N replays for each kernel, for warnings and then notes; "
          "0 only traces (default: enough for the warnings)"),
      cl::cat(Analysis)};
  cl::opt<Compiler> CudaCompiler{
      "compiler", cl::desc("Who compiles CUDA"),
      cl::values(
          clEnumValN(Compiler::Clang, "clang",
                     "The default, and the one whose passes can be seen"),
          clEnumValN(Compiler::Nvcc, "nvcc",
                     "The default for a build that uses it")),
      cl::init(Compiler::Default), cl::cat(Analysis)};
  Text BuildDir{"p", cl::value_desc("folder"),
                cl::desc("Take the commands from its compile_commands.json"),
                cl::cat(Analysis)};
  Text MlirPipeline{"mlir-pipeline", cl::value_desc("text"),
                    cl::desc("Replace the default MLIR lowering"),
                    cl::cat(Analysis)};
  Text Passes{"passes", cl::value_desc("text"),
              cl::desc("For IR: the optimiser's pipeline, as opt takes it"),
              cl::cat(Analysis)};
  cl::opt<bool> CodegenOnly{
      "codegen-only", cl::desc("For IR: run no optimiser"), cl::cat(Analysis)};
  List PtxasFlags{"Xptxas", cl::value_desc("flag"),
                  cl::desc("Give ptxas this flag too"), cl::cat(Analysis)};
  List Profiles{"profile", cl::value_desc("file"),
                cl::desc("Join this Nsight Compute export"), cl::cat(Analysis)};
  Text Config{
      "config", cl::value_desc("file"),
      cl::desc(
          "The settings (default: the nearest .gestell.yaml of each input)"),
      cl::cat(Analysis)};
  cl::opt<bool> AllowEmpty{"allow-empty",
                           cl::desc("Accept an input with no kernels"),
                           cl::cat(Analysis)};

  cl::OptionCategory Tools{"Tool options"};
  Text Clang{"clang", cl::value_desc("path"), cl::desc("The clang to run"),
             cl::cat(Tools)};
  Text Nvcc{"nvcc", cl::value_desc("path"), cl::desc("The nvcc to run"),
            cl::cat(Tools)};
  Text Ptxas{"ptxas", cl::value_desc("path"), cl::desc("The ptxas to run"),
             cl::cat(Tools)};
  Text Nvdisasm{"nvdisasm", cl::value_desc("path"),
                cl::desc("The nvdisasm to run"), cl::cat(Tools)};
  Text Ncu{"ncu", cl::value_desc("path"),
           cl::desc("The ncu that opens a .ncu-rep"), cl::cat(Tools)};
  Text CudaPath{"cuda-path", cl::value_desc("folder"),
                cl::desc("The CUDA toolkit to search first"), cl::cat(Tools)};
  cl::opt<unsigned> Jobs{"j", cl::Prefix, cl::value_desc("N"),
                         cl::desc("Run N tools at once (default: one a core)"),
                         cl::cat(Tools)};
  cl::opt<unsigned> Seconds{
      "timeout", cl::value_desc("seconds"),
      cl::init(ToolchainOptions().Seconds),
      cl::desc("The time limit of each run of a tool (default: 900)"),
      cl::cat(Tools)};
  cl::opt<bool> NoCache{"no-cache", cl::desc("Neither read nor fill the cache"),
                        cl::cat(Tools)};
  cl::opt<bool> Verbose{"v", cl::desc("Print each command as it starts"),
                        cl::cat(Tools)};
  // About 400 MB.
  cl::opt<size_t> MostHeld{
      "hold", cl::value_desc("N"), cl::init(500000),
      cl::desc("Keep N instructions in memory, and the rest in TMPDIR "
               "(default: 500000)"),
      cl::cat(Tools)};

  /// The command line, as far as "--" and after it.
  std::vector<std::string> Words, CompilerFlags;
  std::string Overview;
  Settings Applied;
};

DriverFlags::DriverFlags() {
  SmallVector<cl::Option *> Foreign;
  for (const auto &[Name, Option] : cl::getRegisteredOptions())
    if (!llvm::is_contained({"h", "help", "version", "color"}, Name))
      Foreign.push_back(Option);
  for (cl::Option *Option : Foreign)
    Option->removeArgument();
  Given = std::make_unique<Options>();
}

DriverFlags::~DriverFlags() = default;

Error DriverFlags::parse(int Count, const char *const *Arguments,
                         StringRef Overview) {
  ArrayRef<const char *> All(Arguments, Count);
  ArrayRef<const char *> Own =
      All.take_until([](StringRef Word) { return Word == "--"; });
  if (Own.size() < All.size())
    Given->CompilerFlags.assign(Own.end() + 1, All.end());
  Given->Words.assign(Own.begin(), Own.end());
  Given->Overview = Overview;
  Given->Applied = {};

  std::string Program = llvm::sys::path::filename(All.front()).str();
  cl::SetVersionPrinter([Program](raw_ostream &OS) {
    OS << Program << " " GESTELL_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  if (errorToBool(parseWith({})))
    return failure("see {0} --help; flags for the compiler go after --",
                   Program);
  return Error::success();
}

Error DriverFlags::parseWith(ArrayRef<std::string> Before) {
  std::vector<std::string> Words = Given->Words, Shown;
  Words.insert(Words.begin() + 1, Before.begin(), Before.end());
  auto Parses = [&](ArrayRef<std::string> These) {
    SmallVector<const char *> Pointers;
    for (const std::string &Word : These)
      Pointers.push_back(Word.c_str());
    cl::ResetAllOptionOccurrences();
    // The parser prints some errors itself, and the rest to the stream.
    return cl::ParseCommandLineOptions(Pointers.size(), Pointers.data(),
                                       Given->Overview, &llvm::errs());
  };
  // It quotes a word that it refuses, so it first sees them without escapes.
  llvm::transform(Words, std::back_inserter(Shown), printable);
  if (Parses(Shown) && (Shown == Words || Parses(Words)))
    return Error::success();
  return failure("an option has a value that it does not take");
}

std::string DriverFlags::settingsFileFor(StringRef Input) const {
  return Given->Config.getNumOccurrences() ? Given->Config.getValue()
                                           : findSettings(Input);
}

Error DriverFlags::applySettings(const std::string &File, bool ForLower) {
  if (!std::exchange(Given->Applied, {}).Options.empty())
    llvm::cantFail(parseWith({}));
  if (File.empty())
    return Error::success();
  Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  if (Error E = parseSettings(*Text, File).moveInto(Given->Applied))
    return E;
  std::vector<std::string> Words;
  for (const Settings::Option &Each : Given->Applied.Options)
    if ((ForLower || !Each.IsForLower) &&
        (Each.Repeats ||
         !cl::getRegisteredOptions()[Each.Name]->getNumOccurrences()))
      Words.push_back(Each.Word);
  if (Words.empty())
    return Error::success();
  Error Refused = parseWith(Words);
  Expected<DriverOptions> Read = Refused ? std::move(Refused) : driverOptions();
  if (Error E =
          Read ? driver::validateOptions(*Read).takeError() : Read.takeError())
    return failure("{0}\n{1} gives: {2}", toString(std::move(E)), File,
                   llvm::join(Words, " "));
  return Error::success();
}

Expected<DriverOptions> DriverFlags::driverOptions() const {
  DriverOptions Result;
  Result.Archs = Given->Archs;
  Result.KernelPattern = Given->Kernel;
  if (Given->Block.getNumOccurrences())
    for (StringRef Extent : llvm::split(Given->Block, ','))
      if (Extent.trim().getAsInteger(10, Result.Block.emplace_back()))
        return failure("--block='{0}' is not a block; write it as 256 or 32,8",
                       Given->Block.getValue());
  if (Given->DynamicShared.getNumOccurrences())
    Result.DynamicShared = Given->DynamicShared;
  Result.DebugTracers = Given->DebugTracers;
  Result.ShowIR = Given->ShowIR;
  if (Given->Experiments.getNumOccurrences())
    Result.Experiments = Given->Experiments;
  Result.Grids = Given->Grids;
  Result.Parameters = Given->Parameters;
  Result.LaunchFiles = Given->LaunchFiles;
  Result.Gpu = Given->Gpu;
  Result.CudaCompiler = Given->CudaCompiler;
  Result.CompilerFlags = Given->CompilerFlags;
  Result.PtxasFlags = Given->PtxasFlags;
  Result.BuildDir = Given->BuildDir;
  Result.MlirPipeline = Given->MlirPipeline;
  Result.Passes = Given->Passes;
  Result.CodegenOnly = Given->CodegenOnly;
  Result.Profiles = Given->Profiles;
  Result.AllowEmpty = Given->AllowEmpty;
  Result.CudaFlags = Given->Applied.CudaFlags;
  Result.Ignored = Given->Applied.Ignored;
  Result.MostHeld = Given->MostHeld;
  return Result;
}

ToolchainOptions DriverFlags::toolchainOptions() const {
  ToolchainOptions Result;
  for (auto [T, Path] : {std::pair(Tool::Clang, &Given->Clang),
                         std::pair(Tool::Nvcc, &Given->Nvcc),
                         std::pair(Tool::Ptxas, &Given->Ptxas),
                         std::pair(Tool::Nvdisasm, &Given->Nvdisasm),
                         std::pair(Tool::Ncu, &Given->Ncu)})
    if (!Path->empty())
      Result.Chosen[T] = *Path;
  Result.CudaPath = Given->CudaPath;
  Result.Jobs = Given->Jobs;
  Result.Seconds = Given->Seconds;
  Result.UseCache = !Given->NoCache;
  if (Given->Verbose)
    Result.Log = [](StringRef Line) { llvm::errs() << printable(Line) + "\n"; };
  return Result;
}
