// Compiles LLVM IR with gestell-compile, and MLIR with gestell-mlir before it.

#include "FrontEnds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

using namespace gestell;
using namespace gestell::driver;

/// llc's flags for the target, each as "-name=value".
static Words joinTargetFlags(ArrayRef<std::string> Flags) {
  Words Joined;
  for (const std::string *At = Flags.begin(); At != Flags.end(); ++At) {
    StringRef Bare = StringRef(*At).ltrim('-');
    if (!llvm::is_contained({"mattr", "march", "mtriple", "mcpu"},
                            Bare.split('=').first))
      Joined.push_back(*At);
    else if (Bare.contains('=') || At + 1 == Flags.end())
      Joined.push_back("-" + Bare.str());
    else
      Joined.push_back("-" + Bare.str() + "=" + *++At);
  }
  return Joined;
}

/// The user's flags are gestell-compile's, but may be spelt as for clang or
/// llc.
static Recipe recipeFor(const Unit &U) {
  Words Flags = readCudaFlags(U.In.Flags).Kept;
  Recipe Made;
  Made.PtxasFlags = {"--gpu-name", U.arch().name()};
  llvm::append_range(Made.PtxasFlags, takePtxasFlags(Flags));
  Made.CompileFlags = {"--arch=" + U.arch().name()};
  bool Wide = false;
  for (StringRef Flag : joinTargetFlags(Flags)) {
    if (Flag.consume_front("-ffp-contract="))
      Made.CompileFlags.push_back("--fp-contract=" + Flag.str());
    else if (Flag.consume_front("-mattr="))
      Made.CompileFlags.push_back("--features=" + Flag.str());
    else if (Flag.consume_front("-fpass-plugin="))
      Made.CompileFlags.push_back("--load-pass-plugin=" + Flag.str());
    else if (Flag.consume_front("-march=") || Flag.consume_front("-mtriple="))
      Wide = Flag.starts_with("nvptx64");
    else if (Flag != "-mllvm" && !Flag.starts_with("-mcpu="))
      Made.CompileFlags.push_back(Flag.str());
  }
  if (Wide)
    Made.CompileFlags.emplace_back("--march=nvptx64");
  if (!U.Options.Passes.empty())
    Made.CompileFlags.push_back("--passes=" + U.Options.Passes);
  if (U.Options.CodegenOnly)
    Made.CompileFlags.emplace_back("--codegen-only");
  return Made;
}

/// Adds \p Flag unless \p Flags already set the same option.
static void addDefault(Words &Flags, StringRef Flag) {
  auto OptionOf = [](StringRef F) {
    return F.starts_with("-O") ? "O" : F.ltrim('-').split('=').first;
  };
  if (llvm::none_of(Flags,
                    [&](StringRef F) { return OptionOf(F) == OptionOf(Flag); }))
    Flags.push_back(Flag.str());
}

static void addToolkit(const Unit &U, Words &Flags) {
  if (auto Libdevice = llvm::expectedToOptional(U.Tools.path(Tool::Libdevice)))
    addDefault(Flags, "--libdevice=" + *Libdevice);
  if (std::optional<unsigned> Limit = ptxLimit(U.Tools))
    addDefault(Flags, text("--features=+ptx{0}", *Limit));
}

/// Gestell's own helpers word their errors for the user.
static Expected<ProcessResult> runHelper(const Unit &U, Tool Helper,
                                         const Words &Args) {
  Expected<ProcessResult> Ran = U.Tools.run(Helper, Args);
  if (!Ran || Ran->succeeded())
    return Ran;
  if (Ran->Ended != ProcessResult::Ending::Exited || Ran->Err.empty())
    return llvm::make_error<ToolFailure>(toolName(Helper), std::move(*Ran));
  StringRef Said = StringRef(Ran->Err).trim();
  Said.consume_front((toolName(Helper) + ": ").str());
  Said.consume_front("error: ");
  return llvm::createStringError(Said);
}

static Expected<std::string> toPtx(const Unit &U, const ScratchFolder &Folder,
                                   const std::string &IR, Words Args) {
  std::string Output = Folder.path("output.ptx");
  Args.insert(Args.end(), {IR, "-o", Output});
  if (Error E = runHelper(U, Tool::Compile, Args).takeError())
    return E;
  return readFile(Output);
}

static Error compileRecipe(Unit &U, Recipe Made) {
  Words Args = Made.CompileFlags;
  std::string Optimized = U.Scratch.path("optimized.ll");
  if (U.Options.Timeline)
    Args.emplace_back("-gestell-timeline");
  if (!U.Options.SaveTemps.empty())
    Args.push_back("--emit-ir=" + Optimized);
  Expected<std::string> Ptx =
      toPtx(U, U.Scratch, Made.InputIR, std::move(Args));
  if (!Ptx)
    return Ptx.takeError();
  if (Error E = U.saveTempFrom("ll", Optimized))
    return E;
  if (StringRef(*Ptx).contains(".section\t.debug_info"))
    U.remark("The PTX was assembled without the target option `debug`, which "
             "stock llc adds for line tables and which stops ptxas from "
             "optimising.");
  U.Result.Toolchain["llvm"] = LLVM_VERSION_STRING;
  U.Result.Inputs.front().Compiler = "llvm";
  U.Result.Inputs.front().Flags = U.In.Flags;
  return adopt(U, assembleModule(U, *Ptx, std::move(Made)));
}

Arch driver::declaredTarget(const Input &In, const DriverOptions &Options,
                            const Toolchain &Tools) {
  // Most text names no target, and need not be parsed twice to show it.
  if (!In.content().contains('\0') && !In.content().contains("\"sm_") &&
      !StringRef(Options.MlirPipeline).contains("sm_"))
    return {};
  bool IsMlir = In.Form == Format::Mlir;
  Words Args = {In.Path, "--print-target"};
  if (IsMlir && !Options.MlirPipeline.empty())
    Args.push_back("--pipeline=" + Options.MlirPipeline);
  // The compile that follows reports any error.
  std::optional<ProcessResult> Said = llvm::expectedToOptional(
      Tools.runChecked(IsMlir ? Tool::Mlir : Tool::Compile, Args));
  return Said ? Arch::parse(StringRef(Said->Out).trim()).value_or(Arch())
              : Arch();
}

/// Bitcode keeps its metadata strings as they are, so one search serves both.
static bool isAnnotated(StringRef IR) { return IR.contains("ledger version "); }

Error driver::compileIR(Unit &U) {
  Recipe Made = recipeFor(U);
  bool ChosePipeline = llvm::any_of(Made.CompileFlags, [](StringRef Flag) {
    return Flag.starts_with("-O") || Flag.starts_with("--passes=") ||
           Flag == "--codegen-only";
  });
  if (!ChosePipeline && isAnnotated(U.In.content()))
    U.remark(text("{0} has been through a pipeline, and was optimised again at "
                  "-O3; --codegen-only takes it as it is.",
                  U.In.Name));
  addDefault(Made.CompileFlags, "-O3");
  Made.InputIR = U.In.Path;
  Made.Stock = stockRecipe(U, StockRecipe::Form::IR);
  Recipe Newer = Made;
  addToolkit(U, Made.CompileFlags);
  std::string Problem = toString(compileRecipe(U, std::move(Made)));
  // A test for an old GPU asks for an old PTX as well.
  if (!StringRef(Problem).contains("Minimum required PTX version") ||
      !hasPrefixed(Newer.CompileFlags, "--features="))
    return Problem.empty() ? Error::success()
                           : llvm::createStringError(Problem);
  llvm::erase_if(Newer.CompileFlags, [](StringRef Flag) {
    return Flag.starts_with("--features=");
  });
  U.remark(text("The PTX of -mattr is too old for {0}, so -mattr was left out.",
                U.arch().name()));
  addToolkit(U, Newer.CompileFlags);
  return compileRecipe(U, std::move(Newer));
}

/// \p Text is "X,Y,Z:KERNEL".
static void noteBlock(StringRef Text, Unit *Into) {
  Dim3 Block{};
  for (unsigned &Extent : Block) {
    if (Text.consumeInteger(10, Extent) || !Extent || !Into)
      return;
    Text = Text.drop_front();
  }
  Into->KnownBlocks[Text.str()] = Block;
}

/// \p Text is "BYTES:KERNEL".
static void noteShared(StringRef Text, Unit *Into) {
  if (unsigned Bytes = 0; !Text.consumeInteger(10, Bytes) && Into)
    Into->KnownShared[Text.drop_front().str()] = Bytes;
}

/// Writes the LLVM IR into \p Folder, and completes \p Made to compile it.
static Error lower(const Unit &U, const ScratchFolder &Folder,
                   const std::string &File, Words Args, Recipe &Made,
                   Unit *Launches = nullptr) {
  Made.InputIR = Folder.path("lowered.ll");
  Args.insert(Args.end(),
              {File, "-o", Made.InputIR, "--arch=" + U.arch().name()});
  if (!U.Options.MlirPipeline.empty())
    Args.push_back("--pipeline=" + U.Options.MlirPipeline);
  Expected<ProcessResult> Ran = runHelper(U, Tool::Mlir, Args);
  if (!Ran)
    return Ran.takeError();
  for (StringRef Flag : llvm::split(Ran->Out, '\n'))
    if (Flag.consume_front("-Xptxas="))
      Made.PtxasFlags.push_back(Flag.str());
    else if (Flag == "--gpu-module")
      Made.Stock.HasGpuModule = true;
    else if (Flag.consume_front("--pipeline="))
      Made.Stock.MlirPipeline = Flag;
    else if (Flag.consume_front("--block="))
      noteBlock(Flag, Launches);
    else if (Flag.consume_front("--dynamic-shared="))
      noteShared(Flag, Launches);
    else if (!Flag.empty())
      addDefault(Made.CompileFlags, Flag);
  addDefault(Made.CompileFlags, "--like=mlir");
  addToolkit(U, Made.CompileFlags);
  return Error::success();
}

static Expected<std::string> lowerAgain(const Unit &U,
                                        const FrontEndChange &Change) {
  Expected<ScratchFolder> Folder = ScratchFolder::create();
  if (!Folder)
    return Folder.takeError();
  auto Edited = editedFiles(U, Change.Edits);
  if (!Edited)
    return Edited.takeError();
  std::string File = U.In.Path;
  Words Args;
  if (auto Text = Edited->find(U.In.absolute()); Text != Edited->end()) {
    if (Error E = Folder->write("edited.mlir", Text->second).moveInto(File))
      return E;
    Args.push_back("--name=" + U.In.Path);
  }
  if (!Change.SkippedMlirPasses.empty())
    Args.push_back("--skip=" + llvm::join(Change.SkippedMlirPasses, ","));

  Recipe Made = recipeFor(U);
  llvm::append_range(Made.CompileFlags, Change.ExtraFlags);
  if (Error E = lower(U, *Folder, File, std::move(Args), Made))
    return E;
  return toPtx(U, *Folder, Made.InputIR, Made.CompileFlags);
}

Error driver::compileMlir(Unit &U) {
  Recipe Made = recipeFor(U);
  Made.Stock = stockRecipe(U, StockRecipe::Form::Mlir);
  Words Args;
  if (U.Options.Timeline)
    Args.emplace_back("--timeline");
  if (Error E = lower(U, U.Scratch, U.In.Path, std::move(Args), Made, &U))
    return E;
  Made.FromSource = [&U](const FrontEndChange &Change) {
    return lowerAgain(U, Change);
  };
  return compileRecipe(U, std::move(Made));
}
