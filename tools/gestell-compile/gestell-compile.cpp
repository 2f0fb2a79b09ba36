// gestell-compile: optimises LLVM IR and prints annotated PTX, set up as opt
// and llc, clang or MLIR would be. gestell-lower runs it for IR and for
// replays, so that a crash in LLVM ends only one of those.

#include "Changes.h"
#include "Input.h"
#include "PassNames.h"
#include "gestell/Passes/WatchFlags.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gestell;

namespace {

enum class Producer : uint8_t { Opt, Clang, Mlir };

WatchFlags Watch;
cl::cat Ours(Watch.Category);
cl::opt<std::string> InputPath(cl::Positional, cl::Required,
                               cl::desc("<IR file>"), Ours);
cl::opt<std::string> OutputPath("o", cl::init("-"), cl::desc("The PTX"), Ours);
cl::opt<std::string> Arch("arch", cl::init("sm_90"), cl::desc("The GPU"), Ours);
cl::opt<std::string> Width("march",
                           cl::desc("nvptx64 overrides a 32-bit triple"), Ours);
cl::opt<std::string> Features("features", cl::desc("Such as +ptx88"), Ours);
cl::opt<char> Level("O", cl::Prefix, cl::init('3'),
                    cl::desc("0, 1, 2, 3, s or z"), Ours);
cl::opt<Producer>
    Like("like", cl::desc("Whose set-up to copy"), Ours,
         cl::values(clEnumValN(Producer::Opt, "opt", "opt, then llc"),
                    clEnumValN(Producer::Clang, "clang", "clang"),
                    clEnumValN(Producer::Mlir, "mlir", "MLIR's serializer")));
cl::opt<std::string> Pipeline("passes", cl::desc("The optimiser's pipeline"),
                              Ours);
cl::opt<bool> CodeGenOnly("codegen-only", cl::desc("Run no optimiser"), Ours);
cl::opt<std::string> Libdevice("libdevice", cl::desc("libdevice.10.bc"), Ours);
cl::opt<FPOpFusion::FPOpFusionMode> Contraction(
    "fp-contract", cl::init(FPOpFusion::Standard), cl::desc("As for llc"), Ours,
    cl::values(clEnumValN(FPOpFusion::Fast, "fast", "Wherever it pays"),
               clEnumValN(FPOpFusion::Standard, "on", "Where the IR allows"),
               clEnumValN(FPOpFusion::Strict, "off", "Never")));
cl::opt<bool> NoLoopVectors("no-vectorize-loops", cl::desc("As for clang"),
                            Ours);
cl::opt<bool> NoSlp("no-vectorize-slp", cl::desc("As for clang"), Ours);
cl::opt<bool> NoUnrolling("no-unroll-loops", cl::desc("As for clang"), Ours);
cl::list<std::string> Libraries("link", cl::value_desc("file"),
                                cl::desc("A device library, as IR"), Ours);
cl::list<std::string> PluginPaths("load-pass-plugin",
                                  cl::desc("Another plugin, as for opt"), Ours);
cl::opt<std::string> IRPath("emit-ir", cl::desc("Also write the optimised IR"),
                            Ours);
cl::opt<bool> PrintTarget("print-target",
                          cl::desc("Only print the input's own architecture"),
                          Ours);
cl::opt<std::string> OnlyKernel("only-kernel",
                                cl::desc("Delete the other kernels"), Ours);
cl::list<std::string> Unrolled("force-unroll",
                               cl::value_desc("line:column[xN]"),
                               cl::desc("Unroll this loop in full, or by N"),
                               Ours);
cl::opt<bool> Extract("extract",
                      cl::desc("Only write the changed module, as bitcode"),
                      Ours);
cl::list<std::string> Inlined("force-inline", cl::value_desc("function"),
                              cl::desc("Inline every call of this"), Ours);
CaptureOptions Capture;
cl::opt<std::string, true>
    CapturePass("capture", cl::location(Capture.Pass), cl::value_desc("pass"),
                cl::desc("Write the IR before and after a run of this pass"),
                Ours);
cl::opt<unsigned, true> CaptureRun("capture-run", cl::location(Capture.Run),
                                   cl::desc("Which run, from 1"), Ours);
cl::opt<bool, true> CaptureLate("capture-codegen",
                                cl::location(Capture.InCodeGen),
                                cl::desc("The code generator's pass"), Ours);
cl::opt<unsigned, true> CaptureLine("capture-line", cl::location(Capture.Line),
                                    cl::desc("Prefer a change here"), Ours);
cl::opt<std::string, true> CaptureInto("capture-into",
                                       cl::location(Capture.Folder),
                                       cl::desc("The folder to fill"), Ours);
cl::opt<bool> NamePasses(
    "name-passes",
    cl::desc("The input has a pass's class or title on each line; print names"),
    Ours);

Expected<std::unique_ptr<TargetMachine>> makeTarget(Module &M) {
  if (Triple Own = M.getTargetTriple();
      Width == "nvptx64" && Own.isArch32Bit()) {
    M.setTargetTriple(Own.get64BitArchVariant());
    M.setDataLayout("");
  }
  std::string Problem;
  const Target *T = TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  if (!T)
    return failure("{0}; use an LLVM with the NVPTX back end", Problem);
  TargetOptions Options;
  Options.AllowFPOpFusion = Contraction;
  Options.MCOptions.AsmVerbose = Like != Producer::Mlir;
  Options.MCOptions.PreserveAsmComments = true;
  Options.MCOptions.MCUseDwarfDirectory =
      MCTargetOptions::DefaultDwarfDirectory;
  return std::unique_ptr<TargetMachine>(T->createTargetMachine(
      M.getTargetTriple(), Arch, Features, Options, std::nullopt, std::nullopt,
      CodeGenOpt::parseLevel(Level).value_or(CodeGenOptLevel::Default)));
}

PipelineTuningOptions tuning() {
  PipelineTuningOptions Tuning;
  bool Vectorizes = Like != Producer::Opt || (Level != '0' && Level != '1');
  Tuning.LoopUnrolling = !NoUnrolling;
  Tuning.LoopInterleaving = !NoUnrolling;
  Tuning.LoopVectorization = Vectorizes && !NoLoopVectors;
  Tuning.SLPVectorization = Vectorizes && !NoSlp;
  return Tuning;
}

Error optimize(Module &M, TargetMachine &TM, Watcher &W,
               ArrayRef<PassPlugin> Plugins) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Standard(M.getContext(), /*DebugLogging=*/false);
  Standard.registerCallbacks(Callbacks, &Modules);
  PassBuilder PB(&TM, tuning(), std::nullopt, &Callbacks);
  W.attach(PB);
  for (const PassPlugin &Plugin : Plugins)
    Plugin.registerPassBuilderCallbacks(PB);
  PB.registerModuleAnalyses(Modules);
  PB.registerCGSCCAnalyses(Components);
  PB.registerFunctionAnalyses(Functions);
  PB.registerLoopAnalyses(Loops);
  PB.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Passes;
  std::string Text =
      Pipeline.empty() ? text("default<O{0}>", Level.getValue()) : Pipeline;
  if (Error Failed = PB.parsePassPipeline(Passes, Text))
    return failure("cannot use the pipeline '{0}': {1}; write it as for opt "
                   "-passes",
                   Text, toString(std::move(Failed)));
  Passes.run(M, Modules);
  return Error::success();
}

/// For line tables LLVM gives the target the option `debug`, under which ptxas
/// does not optimise. Producers of optimised IR, such as Triton, remove it.
Error printPtx(Module &M, TargetMachine &TM, Watcher &W, raw_ostream &OS) {
  if (Like == Producer::Clang || M.debug_compile_units().empty() ||
      !all_of(M.debug_compile_units(),
              std::mem_fn(&DICompileUnit::isOptimized)))
    return W.emitPtx(M, TM, OS);
  std::string Text;
  raw_string_ostream Printed(Text);
  Error Result = W.emitPtx(M, TM, Printed);
  auto [Before, After] = StringRef(Text).split(", debug\n.address_size");
  OS << Before << (After.empty() ? "" : "\n.address_size") << After;
  return Result;
}

Error applyChanges(Module &M) {
  if (!OnlyKernel.empty())
    if (Error Failed = keepOnlyKernel(M, OnlyKernel))
      return Failed;
  for (const std::string &Position : Unrolled)
    if (Error Failed = forceUnroll(M, Position))
      return Failed;
  for (const std::string &Callee : Inlined)
    if (Error Failed = forceInline(M, Callee))
      return Failed;
  return Error::success();
}

[[noreturn]] void leave(int Status) {
  outs().flush();
  // Taking the module apart would only cost time.
  _Exit(Status);
}

[[noreturn]] void stop(const Twine &Message) {
  WithColor::error() << Message << '\n';
  leave(2);
}

void check(Error Result) {
  if (Result)
    stop(toString(std::move(Result)));
}

template <typename T> T check(Expected<T> Result) {
  check(Result.takeError());
  return std::move(*Result);
}

} // namespace

int main(int Count, char **Arguments) {
  InitializeAllTargetInfos();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  cl::HideUnrelatedOptions(Watch.Category);
  // Loading a plugin declares its options, for the words that follow.
  std::vector<PassPlugin> Plugins;
  PluginPaths.setCallback([&](const std::string &Path) {
    Plugins.push_back(check(PassPlugin::Load(Path)));
  });
  if (!cl::ParseCommandLineOptions(Count, Arguments,
                                   "LLVM IR to annotated PTX\n", &errs()))
    return 2;
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    stop(Twine("LLVM cannot compile this module: ") + Reason);
  });

  if (NamePasses) {
    check(printPassNames(InputPath, outs()));
    leave(0);
  }

  LLVMContext Context;
  std::unique_ptr<Module> M = check(readModule(InputPath, Context));
  if (PrintTarget) {
    outs() << declaredArch(*M) << '\n';
    leave(0);
  }
  std::unique_ptr<TargetMachine> TM = check(makeTarget(*M));
  M->setDataLayout(TM->createDataLayout());
  for (const std::string &Library : Libraries)
    check(linkLibrary(*M, Library));
  check(linkLibdevice(*M, Libdevice));
  check(applyChanges(*M));
  if (Extract) {
    check(writeToOutput(OutputPath, [&](raw_ostream &OS) {
      WriteBitcodeToFile(*M, OS, /*ShouldPreserveUseListOrder=*/true);
      return Error::success();
    }));
    leave(0);
  }
  Context.setDiscardValueNames(Like == Producer::Clang);

  WatchOptions Options = Watch.options();
  Options.Capture = Capture;
  Watcher W(std::move(Options));
  if (!CodeGenOnly)
    check(optimize(*M, *TM, W, Plugins));
  if (!IRPath.empty()) {
    W.annotate(*M);
    check(writeToOutput(IRPath, [&](raw_ostream &OS) {
      M->print(OS, nullptr);
      return Error::success();
    }));
  }
  check(writeToOutput(
      OutputPath, [&](raw_ostream &OS) { return printPtx(*M, *TM, W, OS); }));
  if (std::vector<std::string> Missed = W.neverSkipped(); !Missed.empty())
    stop("no optional pass named '" + Missed.front() + "' ran");
  leave(Context.getDiagHandlerPtr()->HasErrors ? 2 : 0);
}
