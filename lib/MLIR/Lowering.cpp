// Parses an MLIR file, runs a pipeline under the watcher, and reads the target.

#include "gestell/MLIR/Lowering.h"
#include "Pipeline.h"
#include "Translation.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

namespace gestell {

constexpr StringLiteral DefaultChip = "sm_90";

static DialectRegistry everyDialect() {
  [[maybe_unused]] static const bool Registered = [] {
    registerAllPasses();
    registerExpandPass();
    return true;
  }();
  DialectRegistry Registry;
  registerAllDialects(Registry);
  registerAllExtensions(Registry);
  registerBuiltinDialectTranslation(Registry);
  registerGPUDialectTranslation(Registry);
  registerLLVMDialectTranslation(Registry);
  registerNVVMDialectTranslation(Registry);
  registerTranslationHook(Registry);
  return Registry;
}

static NVVM::NVVMTargetAttr nvvmTarget(Operation *Module) {
  if (auto Targets = Module->getAttrOfType<ArrayAttr>("targets"))
    for (Attribute Target : Targets)
      if (auto Found = dyn_cast<NVVM::NVVMTargetAttr>(Target))
        return Found;
  return {};
}

static bool holdsKernel(Operation *Module) {
  return llvm::any_of(Module->getRegion(0).getOps(), [](Operation &Op) {
    return Op.hasAttr("nvvm.kernel") || Op.hasAttr("gpu.kernel");
  });
}

/// The modules with kernels for NVIDIA's GPUs. Some compilers have no
/// gpu.module, and put their kernels in the outermost one.
static SmallVector<Operation *> deviceModules(ModuleOp Root) {
  SmallVector<Operation *> Modules;
  Root->walk([&](Operation *Op) {
    if (Op->getName().getStringRef() == "gpu.module" && holdsKernel(Op) &&
        (nvvmTarget(Op) || !Op->hasAttr("targets")))
      Modules.push_back(Op);
  });
  if (Modules.empty() && holdsKernel(Root))
    Modules.push_back(Root);
  return Modules;
}

/// An operation that cannot be translated to LLVM IR; a cast if there is no
/// other, since casts only follow from the others.
static Operation *leftOver(ModuleOp Root) {
  Operation *Found = nullptr;
  for (Operation *Module : deviceModules(Root))
    Module->walk([&](Operation *Op) {
      StringRef Dialect = Op->getName().getDialectNamespace();
      if (Op != Module && Dialect != "llvm" && Dialect != "nvvm" &&
          (!Found || isa<UnrealizedConversionCastOp>(Found)))
        Found = Op;
    });
  return Found;
}

static MlirTarget readTarget(NVVM::NVVMTargetAttr Given, StringRef Arch) {
  MlirTarget Target{DefaultChip.str(), "+ptx80"};
  if (Given) {
    Target.Chip = Given.getChip();
    Target.Features = Given.getFeatures();
    Target.OptLevel = Given.getO();
  }
  if (!Arch.empty())
    Target.Chip = Arch;
  Target.Features = featuresFor(Target.Chip, Target.Features);
  Target.PtxasFlags.push_back(text("--opt-level={0}", Target.OptLevel));
  if (Given && Given.hasCmdOptions())
    if (std::optional<NamedAttribute> Options = Given.getCmdOptions())
      if (auto List = dyn_cast<ArrayAttr>(Options->getValue()))
        for (Attribute Option : List)
          if (auto Flag = dyn_cast<StringAttr>(Option))
            Target.PtxasFlags.push_back(Flag.str());
  return Target;
}

/// libdevice is left to gestell-compile, which marks its code as a library's.
static std::vector<std::string> librariesOf(NVVM::NVVMTargetAttr Given) {
  std::vector<std::string> Paths;
  if (Given && Given.getLink())
    for (Attribute Library : Given.getLink())
      if (auto Path = dyn_cast<StringAttr>(Library);
          Path && !llvm::sys::path::filename(Path).starts_with("libdevice."))
        Paths.push_back(Path.str());
  return Paths;
}

namespace {

class Lowering {
public:
  Lowering(std::unique_ptr<llvm::MemoryBuffer> Input,
           const MlirRequest &Request)
      : Request(Request), Name(Input->getBufferIdentifier()),
        Context(everyDialect(), MLIRContext::Threading::DISABLED),
        MessageStream(Messages), Handler(Sources, &Context, MessageStream),
        Watcher({Request.Skip, Request.Timeline}) {
    Context.printOpOnDiagnostic(false);
    Sources.AddNewSourceBuffer(std::move(Input), llvm::SMLoc());
  }

  Expected<LoweredMlir> run();

private:
  Error parse();
  Location locate(Operation *Op, const AsmParserState &Positions);
  std::string choosePipeline();
  Error runPipeline(StringRef Pipeline, ModuleOp Subject, bool Watched);
  Error explained(const Twine &Summary);

  const MlirRequest &Request;
  std::string Name;
  llvm::SourceMgr Sources;
  MLIRContext Context;
  std::string Messages;
  llvm::raw_string_ostream MessageStream;
  SourceMgrDiagnosticHandler Handler;
  MlirWatcher Watcher;
  OwningOpRef<ModuleOp> Root;
  llvm::StringMap<bool> FileExists;
};

} // namespace

/// \p Summary, followed by what MLIR had to say.
Error Lowering::explained(const Twine &Summary) {
  std::string Details = std::exchange(Messages, "");
  return llvm::createStringError(
      StringRef((Summary + "\n" + Details).str()).rtrim());
}

/// An operation's own location, if the user can open that file. Otherwise its
/// line in the input.
Location Lowering::locate(Operation *Op, const AsmParserState &Positions) {
  const AsmParserState::OperationDefinition *Written = Positions.getOpDef(Op);
  if (auto Own = Op->getLoc()->findInstanceOf<FileLineColRange>()) {
    StringRef File = Own.getFilename();
    auto [Known, IsNew] = FileExists.try_emplace(File);
    if (IsNew)
      Known->second = File == Name || llvm::sys::fs::is_regular_file(File);
    if (Known->second)
      return Op->getLoc();
  }
  if (!Written)
    return Op->getLoc();
  auto [Line, Column] = Sources.getLineAndColumn(Written->loc.Start);
  return FileLineColLoc::get(&Context, Name, Line, Column);
}

Error Lowering::parse() {
  llvm::MemoryBufferRef Input = *Sources.getMemoryBuffer(1);
  ParserConfig Config(&Context);
  AsmParserState Positions;
  Block Parsed;
  if (failed(isBytecode(Input)
                 ? readBytecodeFile(Input, &Parsed, Config)
                 : parseAsmSourceFile(Sources, &Parsed, Config, &Positions)))
    return explained("'" + Name +
                     "' is not valid in the upstream dialects of MLIR " +
                     Twine(LLVM_VERSION_MAJOR));
  Root = mlir::detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &Parsed, &Context, FileLineColLoc::get(&Context, Name, 0, 0));
  if (!Root)
    return explained("'" + Name + "' does not make a valid module");
  return Watcher.adopt(Root.get(),
                       [&](Operation *Op) { return locate(Op, Positions); });
}

Error Lowering::runPipeline(StringRef Pipeline, ModuleOp Subject,
                            bool Watched) {
  PassManager Passes(&Context, ModuleOp::getOperationName(),
                     PassManager::Nesting::Implicit);
  Pipeline = Pipeline.trim();
  if (Pipeline.starts_with("builtin.module(") && Pipeline.ends_with(")"))
    Pipeline = Pipeline.split('(').second.drop_back();
  if (failed(parsePassPipeline(Pipeline, Passes, MessageStream)))
    return explained("cannot read the MLIR pipeline; `mlir-opt --help` lists "
                     "the passes");

  // From gpu-module-to-binary on, the work is the rest of Gestell's.
  bool Serialized = false;
  Context.registerActionHandler(
      [&](function_ref<void()> Run, const tracing::Action &Action) {
        const auto *Pass = dyn_cast<PassExecutionAction>(&Action);
        if (!Pass)
          return Run();
        Serialized |= Pass->getPass().getArgument() == "gpu-module-to-binary";
        if (!Serialized)
          Watched ? Watcher.watch(*Pass, Run) : Run();
      });
  LogicalResult Outcome = Passes.run(Subject);
  Context.registerActionHandler(nullptr);
  if (failed(Outcome))
    return explained("the MLIR pipeline failed on '" + Name +
                     "'; --mlir-pipeline replaces it");
  if (Operation *Op = leftOver(Subject)) {
    emitError(Op->getLoc()) << "'" << Op->getName() << "' was not lowered";
    return explained("the MLIR pipeline does not take all of '" + Name +
                     "' to the LLVM and NVVM dialects; add the pass that is "
                     "missing with --mlir-pipeline");
  }
  return Error::success();
}

/// The plainest pipeline that lowers a copy of the module, else the fullest.
std::string Lowering::choosePipeline() {
  std::vector<std::string> Candidates = defaultPipelines(
      Root.get(), Request.Arch.empty() ? StringRef(DefaultChip) : Request.Arch);
  for (const std::string &Candidate : ArrayRef(Candidates).drop_back()) {
    OwningOpRef<ModuleOp> Copy = Root->clone();
    bool Failed = errorToBool(runPipeline(Candidate, Copy.get(), false));
    Messages.clear();
    if (!Failed)
      return Candidate;
  }
  return Candidates.back();
}

Expected<LoweredMlir> Lowering::run() {
  if (Error E = parse())
    return E;
  bool HadTarget = llvm::any_of(deviceModules(Root.get()), nvvmTarget);
  LoweredMlir Result;
  Result.Pipeline =
      Request.Pipeline.empty() ? choosePipeline() : Request.Pipeline;
  if (Error E = runPipeline(Result.Pipeline, Root.get(), true))
    return E;

  Root->walk([&](gpu::LaunchFuncOp Launch) {
    Value Size = Launch.getDynamicSharedMemorySize();
    if (APInt Bytes; Size && matchPattern(Size, m_ConstantInt(&Bytes))) {
      uint64_t &Most = Result.DynamicShared[Launch.getKernelName().str()];
      Most = std::max(Most, Bytes.getZExtValue());
    }
  });

  SmallVector<Operation *> Modules = deviceModules(Root.get());
  if (Modules.empty())
    return failure("'{0}' has no kernel for an NVIDIA GPU: Gestell needs a "
                   "gpu.launch, or a gpu.module with a `gpu.func ... kernel`, "
                   "from before gpu-module-to-binary",
                   Name);
  NVVM::NVVMTargetAttr Attribute = nvvmTarget(Modules.front());
  Result.Target = readTarget(Attribute, Request.Arch);
  Result.HasGpuModule = Modules.front() != Root.get();
  Result.NamesChip = HadTarget || (Attribute && !Request.Pipeline.empty());
  for (Operation *Module : Modules) {
    MlirTarget Other = readTarget(nvvmTarget(Module), Request.Arch);
    if (Other.Chip != Result.Target.Chip)
      return failure("the GPU modules of '{0}' are for {1} and {2}; choose one "
                     "with --arch",
                     Name, Result.Target.Chip, Other.Chip);
    if (Other.PtxasFlags != Result.Target.PtxasFlags)
      return failure("the targets in '{0}' differ in their options; give each "
                     "GPU module a file of its own",
                     Name);
  }

  if (Error E =
          translateModules(Modules, librariesOf(Attribute), Watcher, Result))
    return explained(toString(std::move(E)));
  Result.UnmetSkips = Watcher.unmetSkips();
  Result.Messages = Messages;
  return Result;
}

Expected<LoweredMlir> lowerMlir(std::unique_ptr<llvm::MemoryBuffer> Input,
                                const MlirRequest &Request) {
  StringRef Text = Input->getBuffer();
  if (Text.consume_front("\xEF\xBB\xBF"))
    Input = llvm::MemoryBuffer::getMemBufferCopy(Text,
                                                 Input->getBufferIdentifier());
  return Lowering(std::move(Input), Request).run();
}

} // namespace gestell
