// Compiles CUDA with stock clang and the plugin, as the user's own build would.
// A clang of another LLVM cannot load the plugin, and compiles unwatched.

#include "ClangCompile.h"
#include "FrontEnds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include <future>

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;

/// Line tables put labels in the PTX, which can change the SASS. So they are
/// made by a second compile, and lent to each kernel whose code is the same.
void ClangCompile::addLines(Module &Plain) {
  std::optional<std::string> Ptx =
      llvm::expectedToOptional(compileAgain({{}, {}, {LineTables}}));
  Recipe Made;
  Made.PtxasFlags = Plain.Made.PtxasFlags;
  std::optional<Module> Lined =
      Ptx ? llvm::expectedToOptional(assembleModule(U, *Ptx, Made))
          : std::nullopt;
  if (!Lined)
    return;
  WithLines = true;
  for (Kernel &K : Plain.Binary.Kernels) {
    auto Twin = llvm::find_if(Lined->Binary.Kernels, [&](const Kernel &Other) {
      return std::tie(Other.Name, Other.Code) == std::tie(K.Name, K.Code);
    });
    if (Twin != Lined->Binary.Kernels.end())
      K.Notes.Frames = Twin->Notes.Frames;
    else
      WithLines = false;
  }
  if (Plain.hasSourceLines() && !llvm::is_contained(Plain.Stages, "source"))
    Plain.Stages.insert(Plain.Stages.begin(), "source");
  if (!WithLines)
    U.remark("Some kernels have no source lines, because line tables would "
             "change their code.");
}

/// The flags with which gestell-compile does what this cc1 command does.
static Words backEndFlags(ArrayRef<std::string> Cc1, Arch Target,
                          StringRef Directory) {
  std::string Level = "-O0", Contract = "fast";
  for (StringRef Flag : Cc1) {
    if (Flag.starts_with("-O"))
      Level = Flag == "-O" || Flag == "-Og"       ? "-O1"
              : Flag == "-Ofast" || Flag == "-O4" ? "-O3"
                                                  : Flag;
    else if (Flag.consume_front("-ffp-contract="))
      Contract = Flag.starts_with("fast") ? "fast" : Flag;
  }
  Words Flags = {"--like=clang", "--arch=" + Target.name(), Level,
                 "--fp-contract=" + Contract,
                 "--features=" +
                     llvm::join(valuesOf(Cc1, "-target-feature"), ",")};
  auto Has = [&](StringRef Flag) { return llvm::is_contained(Cc1, Flag); };
  if (!Has("-vectorize-loops"))
    Flags.emplace_back("--no-vectorize-loops");
  if (!Has("-vectorize-slp"))
    Flags.emplace_back("--no-vectorize-slp");
  // cc1 unrolls from -O2 up, unless it is told which.
  if (Has("-fno-unroll-loops") ||
      (!Has("-funroll-loops") && (Level == "-O0" || Level == "-O1")))
    Flags.emplace_back("--no-unroll-loops");
  for (const std::string &Plugin : valuesOf(Cc1, "-fpass-plugin"))
    if (!StringRef(Plugin).ends_with(toolName(Tool::Plugin)))
      Flags.push_back("--load-pass-plugin=" + absolutePath(Plugin, Directory));
  llvm::append_range(Flags, valuesOf(Cc1, "-mllvm"));
  return Flags;
}

Expected<Recipe> ClangCompile::askDriver(Words Args) {
  Args.insert(Args.end(), {U.In.Path, "-###", "-c", "-o", "unused.cubin"});
  // It takes no job's slot, so that it runs beside the compile.
  Expected<ProcessResult> Said = runProcess({std::move(Args),
                                             U.In.Directory,
                                             {"TMPDIR=" + U.Scratch.path()},
                                             U.Tools.options().Seconds});
  if (!Said)
    return Said.takeError();
  Version = versionIn(Said->Err);
  Recipe Made;
  for (StringRef Line : llvm::split(Said->Err, '\n')) {
    Words Job = Line.starts_with(" \"") ? splitCommand(Line) : Words();
    if (llvm::is_contained(Job, "-cc1"))
      Made.CompileFlags = backEndFlags(Job, ptxTarget(), U.In.Directory);
    else if (llvm::is_contained(Job, "--gpu-name"))
      Made.PtxasFlags = ptxasFlagsIn(Job);
  }
  if (Made.PtxasFlags.empty())
    return failure("with these flags clang does not run ptxas; analyse the "
                   "linked program");
  llvm::replace(Made.PtxasFlags, ptxTarget().name(), U.arch().name());
  return Made;
}

/// Only a replay has the optimised IR.
Error ClangCompile::saveIR(const Recipe &Made) const {
  Words Args = Made.CompileFlags;
  Args.insert(Args.end(), {savedInput(), "-o", U.Scratch.path("replay.ptx"),
                           "--emit-ir=" + U.Scratch.path("replay.ll")});
  if (Error E = U.Tools.runChecked(Tool::Compile, Args).takeError())
    return E;
  return U.saveTempFrom("ll", U.Scratch.path("replay.ll"));
}

Error driver::compileWithClang(Unit &U) {
  auto Compile = std::make_shared<ClangCompile>(U);
  if (Error E = Compile->configure())
    return E;
  auto Asking = std::async(std::launch::async,
                           [&, Args = Compile->stockCommand()]() mutable {
                             return Compile->askDriver(std::move(Args));
                           });
  std::optional<Expected<Recipe>> Answer;
  auto Await = [&]() -> Expected<Recipe> & {
    return Answer ? *Answer : Answer.emplace(Asking.get());
  };
  Expected<std::string> Ptx = Compile->compileFirst([&](StringRef Code) {
    if (Expected<Recipe> &Made = Await())
      startAssembling(U, Code, Made->PtxasFlags);
  });
  Expected<Recipe> &Made = Await();
  if (!Ptx) {
    llvm::consumeError(Made.takeError());
    return Ptx.takeError();
  }
  if (!Made)
    return Made.takeError();

  U.Result.Toolchain["clang"] = Compile->version();
  llvm::append_range(U.Result.Inputs.front().Flags, Compile->habits().flags());
  if (llvm::is_contained(Made->CompileFlags, "-O0") ||
      llvm::is_contained(Made->PtxasFlags, "-O0"))
    U.remark(text("{0} is compiled without optimisation; add -O3 to see the "
                  "code of a release build.",
                  U.In.Name));
  if (fs::exists(Compile->savedInput()))
    Made->InputIR = Compile->savedInput();
  if (!U.Options.SaveTemps.empty() && !Made->InputIR.empty())
    if (Error E = Compile->saveIR(*Made))
      return E;
  if (Compile->habits().edits().empty()) {
    Made->Stock =
        stockRecipe(U, StockRecipe::Form::Clang, Compile->stockCommand());
    Made->Stock.Compiler.Args.emplace_back("-S");
    keepCudaRoot(U.Tools, Made->Stock);
  }
  Made->FromSource = [Compile](const FrontEndChange &Change) {
    return Compile->compileAgain(Change);
  };
  if (U.Options.Search || comparesWithNvcc(U.Options))
    offerNvcc(U, *Made);
  // The host's view of the source may need a parse, which ptxas can hide.
  auto Reading = std::async(std::launch::async,
                            [&] { return U.Source.readForLaunches(); });
  Expected<Module> M = assembleModule(U, *Ptx, std::move(*Made), {"source"});
  Reading.wait();
  if (M && !Compile->isWatched()) {
    U.remark(text("clang {0} cannot load Gestell's plugin, which is built for "
                  "LLVM {1}, so passes are named only by bisection.",
                  Compile->version(), LLVM_VERSION_MAJOR));
    // A compile that is cut short serves a bisection, which reads no lines.
    if (!hasPrefixed(U.In.Flags, "-opt-bisect-limit"))
      Compile->addLines(*M);
  }
  return adopt(U, std::move(M));
}
