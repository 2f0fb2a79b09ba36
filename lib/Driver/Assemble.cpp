// From PTX to a module: ptxas runs while the PTX and its ledger are read.

#include "FrontEnds.h"
#include "gestell/Provenance/LedgerText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"
#include <future>

using namespace gestell;
using namespace gestell::driver;

Error driver::debugBuild() {
  return failure("this is a debug build (-G), whose code is not optimised and "
                 "says nothing of the real kernel; build it without -G "
                 "(-lineinfo keeps the source lines)");
}

CudaRelease driver::toolkitRelease(const Toolchain &Tools) {
  CudaRelease Version;
  return Version.tryParse(Tools.version(Tool::Ptxas)) ? CudaRelease(INT16_MAX)
                                                      : Version;
}

std::optional<unsigned> driver::ptxLimit(const Toolchain &Tools) {
  CudaRelease Version = toolkitRelease(Tools);
  if (Version >= CudaRelease(12, 9))
    return std::nullopt;
  unsigned Minor = Version.getMinor().value_or(0);
  // CUDA 11.x has PTX 7.x and 12.x has 8.x, but 12.6 brought no new version.
  if (Version.getMajor() < 12)
    return 70 + Minor;
  return 80 + (Minor > 5 ? Minor - 1 : Minor);
}

Error driver::explainOldPtxas(Error E, const Unit &U) {
  std::string Said = toString(std::move(E));
  // The second is LLVM's, which was held to the PTX that this ptxas reads.
  if (!StringRef(Said).contains("is not defined for option 'gpu-name'") &&
      !(ptxLimit(U.Tools) &&
        StringRef(Said).contains("does not support target")))
    return llvm::createStringError(Said);
  return failure("ptxas {0} does not know the architecture {1}; choose another "
                 "--arch, or a newer toolkit with --cuda-path",
                 U.Tools.version(Tool::Ptxas), U.arch().name());
}

/// What to say of calls into a language's own device library.
static std::string missingLibrary(const PtxModule &Ptx) {
  constexpr std::pair<const char *, const char *> Libraries[] = {
      {"^__kmpc_", "OpenMP's device runtime, libomptarget-nvptx.bc"},
      {"^_Z[0-9]+(get_(global|local|group|num)_[a-z]+|barrier)j$",
       "OpenCL's built-in library, libclc's nvptx64--nvidiacl.bc"}};
  for (const PtxStatement &S : Ptx.Statements)
    if (!S.Callee.empty() && !Ptx.function(S.Callee))
      for (auto [Names, Library] : Libraries)
        if (llvm::Regex(Names).match(S.Callee))
          return text("calls {0} of {1}. Without it the code is not what runs; "
                      "give the IR, and --link=FILE after --.",
                      llvm::demangle(S.Callee), Library);
  return "";
}

/// Says that the PTX is newer than ptxas, or where a refused line came from.
static Error explainPtxas(Error E, const Unit &U, const Module &M) {
  return llvm::handleErrors(
      std::move(E), [&](std::unique_ptr<ToolFailure> Failed) -> Error {
        StringRef Said = Failed->result().Err;
        std::string Ptxas = "ptxas " + U.Tools.version(Tool::Ptxas);
        SmallVector<StringRef, 3> Match;
        if (llvm::Regex("Unsupported \\.version ([0-9.]+); current version is "
                        "'([0-9.]+)'")
                .match(Said, &Match))
          return failure(
              "PTX version {0} is too new for {1}, which reads up to "
              "{2}; give a newer one with --ptxas=PATH, or generate "
              "older PTX",
              Match[1], Ptxas, Match[2]);
        // OpenCL's target does not declare its built-ins as external.
        if (std::string Cure = missingLibrary(*M.Ptx);
            !Cure.empty() && Said.contains("Unresolved extern"))
          return failure("it {0}", Cure);
        std::string Origin = explainRefusal(Said, U, M);
        if (Origin.empty())
          return Error(std::move(Failed));
        return failure("{0}\n{1}",
                       StringRef(toString(Error(std::move(Failed)))).rtrim(),
                       Origin);
      });
}

/// ptxas drops the functions that no kernel calls.
static void keepFunctions(StringRef Ptx, Words &Flags) {
  if (!Ptx.contains(".entry") && !llvm::is_contained(Flags, "--compile-only"))
    Flags.emplace_back("--compile-only");
}

/// ptxas runs in another folder, and its results are cached by its flags. So
/// the options that it would read from \p Files are spelt out.
static Expected<Words> withUsersFlags(const Unit &U, Words Flags,
                                      Words &Files) {
  llvm::append_range(Flags, U.Options.PtxasFlags);
  return expandResponseFiles(Flags, U.In.Directory, Files);
}

void driver::startAssembling(const Unit &U, StringRef Code, Words Flags) {
  Words Files;
  // assembleModule meets the same error, and reports it.
  std::optional<Words> All =
      llvm::expectedToOptional(withUsersFlags(U, std::move(Flags), Files));
  if (!All)
    return;
  keepFunctions(Code, *All);
  U.Early.start(withoutComments(Code), std::move(*All));
}

/// Code that calls a function of another file assembles only as relocatable.
static Expected<Assembly> assemble(const Unit &U, Module &M) {
  Recipe &Made = M.Made;
  keepFunctions(Made.Ptx, Made.PtxasFlags);
  // The comments are most of the text, and ptxas takes 2% longer with them.
  std::string Code = withoutComments(Made.Ptx);
  Expected<Assembly> First = U.Early.assemble(Code, Made.PtxasFlags);
  if (First)
    return First;
  if (Error Other = llvm::handleErrors(
          First.takeError(), [](std::unique_ptr<ToolFailure> Failed) {
            return StringRef(Failed->result().Err).contains("Unresolved extern")
                       ? Error::success()
                       : Error(std::move(Failed));
          }))
    return Other;
  Made.PtxasFlags.emplace_back("--compile-only");
  M.LacksSymbols = true;
  return U.Tools.assemble(Code, Made.PtxasFlags);
}

static Error readHistory(Module &M, StringRef Trailer) {
  if (Error E = parsePtx(M.Made.Ptx).moveInto(M.Ptx))
    return E;
  if (M.Ptx->IsDebug)
    return debugBuild();
  if (Trailer.empty())
    return Error::success();
  return readLedger(Trailer, PtxCommentPrefix).moveInto(M.History);
}

static std::vector<std::string> stagesOf(const Module &M,
                                         std::vector<std::string> Stages) {
  if (M.History) {
    if (llvm::any_of(M.History->Steps,
                     [](const Step &S) { return S.When == Phase::Mlir; }))
      Stages = {"mlir"};
    Stages.emplace_back("llvm");
  } else {
    Stages.clear();
    if (M.hasSourceLines())
      Stages.emplace_back("source");
  }
  Stages.insert(Stages.end(), {"ptx", "sass"});
  return Stages;
}

Expected<Module> driver::assembleModule(const Unit &U, StringRef Text,
                                        Recipe Made,
                                        std::vector<std::string> Seen) {
  Words Files;
  if (Error E =
          withUsersFlags(U, Made.PtxasFlags, Files).moveInto(Made.PtxasFlags))
    return E;
  Expected<Module> M = assembleAsIs(U, Text, std::move(Made), std::move(Seen));
  if (M)
    M->FlagFiles = std::move(Files);
  return M;
}

Expected<Module> driver::assembleAsIs(const Unit &U, StringRef Text,
                                      Recipe Made,
                                      std::vector<std::string> Seen) {
  U.Run.progress("assembling " + U.In.Name);
  auto [Code, Trailer] = splitAnnotatedPtx(Text);
  Module M;
  M.Made = std::move(Made);
  M.Made.Ptx = Code;
  if (llvm::is_contained(M.Made.PtxasFlags, "-g"))
    return debugBuild();

  auto Assembling =
      std::async(std::launch::async, [&] { return assemble(U, M); });
  Error Unread = readHistory(M, Trailer);
  Expected<Assembly> Assembled = Assembling.get();
  if (Unread) {
    llvm::consumeError(Assembled.takeError());
    return Unread;
  }
  if (!Assembled)
    return explainPtxas(Assembled.takeError(), U, M);

  if (Error E = readCubin(Assembled->Cubin, &U.Sources).moveInto(M.Binary))
    return E;
  applyPtxasMessages(Assembled->Messages, M.Binary.Kernels);
  M.Stages = stagesOf(M, std::move(Seen));
  if (M.Made.FromSource && U.willReplay())
    M.Made.Assembled = *Assembled;
  if (U.keepsCubins()) {
    M.PtxText = Text;
    M.CubinBytes = std::move(Assembled->Cubin);
  }
  return M;
}

static std::vector<std::string> passesRunOn(const Module &M) {
  std::vector<std::string> Passes;
  if (!M.History || M.History->PassesRun.empty())
    return Passes;
  auto Add = [&](StringRef Pass) {
    if (!llvm::is_contained(Passes, Pass))
      Passes.push_back(Pass.str());
  };
  // Of MLIR's passes, the ledger has only those that left a trace.
  SmallVector<StringRef> InMlir;
  llvm::SplitString(M.Made.Stock.MlirPipeline, InMlir, "(), ");
  for (StringRef Element : InMlir)
    if (StringRef Name = Element.split('{').first;
        Name.find_first_of(".=}") == StringRef::npos)
      Add(Name);
  for (const Step &S : M.History->Steps)
    if (S.When == Phase::Mlir)
      Add(M.History->string(S.Pass));
  for (StringId Pass : llvm::drop_begin(M.History->PassesRun))
    Add(M.History->string(Pass));
  return Passes;
}

Error driver::adopt(Unit &U, Expected<Module> M) {
  if (!M)
    return M.takeError();
  U.used(Tool::Ptxas);
  if (U.In.Form == Format::Cuda) {
    M->Made.ReadSource = [&U] { return U.Source.read(); };
    M->Made.CheckHost = [&U](ArrayRef<SourceEdit> Edits) {
      return U.Source.checkHost(Edits);
    };
  }
  U.Result.Inputs.front().PtxasFlags = M->Made.PtxasFlags;
  U.Result.Inputs.front().Passes = passesRunOn(*M);
  if (M->Ptx)
    if (std::string Cure = missingLibrary(*M->Ptx); !Cure.empty())
      U.remark(text("{0} {1}", U.In.Name, Cure));
  if (M->LacksSymbols)
    U.remark(text("{0} uses a symbol that it does not define, so it was "
                  "assembled as relocatable code; linking may change its "
                  "registers.",
                  U.In.Name));
  U.Modules.push_back(std::move(*M));
  return Error::success();
}

Error driver::assemblePtx(Unit &U) {
  std::string Text = U.In.content().rtrim('\0').str();
  llvm::erase(Text, '\r');
  Words Direct = readCudaFlags(U.In.Flags).Kept;
  Words Wrapped = takePtxasFlags(Direct);
  Recipe Made;
  Made.Stock = stockRecipe(U, StockRecipe::Form::Ptx);
  Made.PtxasFlags = {"--gpu-name", U.arch().name()};
  llvm::append_range(Made.PtxasFlags,
                     llvm::concat<std::string>(Direct, Wrapped));
  return adopt(U, assembleModule(U, Text, std::move(Made)));
}
