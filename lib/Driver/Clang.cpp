// Compiles CUDA with stock clang and the plugin, as the user's own build would.
// A clang of another LLVM cannot load the plugin, and compiles unwatched.

#include "FrontEnds.h"
#include "NvccHabits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VersionTuple.h"
#include <future>

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;

namespace {

constexpr unsigned OldestClang = 19;
constexpr const char *LineTables = "-gline-directives-only";

/// The commands that compile one unit.
class ClangCompile {
public:
  explicit ClangCompile(Unit &U) : U(U), Habits(U) {}

  Error configure();
  Expected<std::string> compileFirst();
  Expected<std::string> compileAgain(const FrontEndChange &Change) const;
  /// Asks clang's driver what it would give the back end and ptxas.
  Expected<Recipe> askDriver(Words Args);
  Error saveIR(const Recipe &Made) const;
  /// The command without Gestell's plugin, and with no input, action or -o.
  Words stockCommand() const;

  /// An unwatched compile has no ledger to give its source lines.
  void addLines(Module &Plain);

  bool isWatched() const { return !Plugin.empty(); }
  const std::string &version() const { return Version; }
  const NvccHabits &habits() const { return Habits; }
  std::string savedInput() const { return U.Scratch.path("input.bc"); }

private:
  Expected<ProcessResult> runClang(ArrayRef<std::string> Extra,
                                   std::vector<SourceEdit> Edits = {}) const;
  Error addToolkit(Words &UserFlags);

  Unit &U;
  Words Base;
  std::string Plugin, Version;
  NvccHabits Habits;
  /// Line tables were seen to change no code.
  bool WithLines = false;
};

} // namespace

Error ClangCompile::addToolkit(Words &UserFlags) {
  std::string Root, Headers;
  if (Error E = U.Tools.cudaRoot().moveInto(Root))
    return E;
  if (Error E = U.Tools.path(Tool::CudaHeaders).moveInto(Headers))
    return E;
  Base.push_back("--cuda-path=" + Root);
  if (!fs::equivalent(joinPath(Root, "include"), Headers))
    Base.insert(Base.end(), {"-isystem", Headers});
  // Before 22, clang includes a header that CUDA 13 no longer has.
  if (auto Compat = llvm::expectedToOptional(U.Tools.path(Tool::CompatHeader));
      Compat && !isWatched())
    Base.insert(Base.end(),
                {"-idirafter", joinPath(llvm::sys::path::parent_path(*Compat),
                                        "older-clang")});
  if (std::optional<unsigned> Limit = ptxLimit(U.Tools);
      Limit && !hasPrefixed(UserFlags, "--cuda-feature=+ptx"))
    UserFlags.insert(UserFlags.begin(), text("--cuda-feature=+ptx{0}", *Limit));
  return Error::success();
}

Error ClangCompile::configure() {
  std::string Clang;
  if (Error E = U.Tools.path(Tool::Clang).moveInto(Clang))
    return E;
  // A clang that does not say its version is taken to be ours.
  llvm::VersionTuple Release(LLVM_VERSION_MAJOR);
  if (U.Tools.options().Chosen.count(Tool::Clang) &&
      Release.tryParse(U.Tools.version(Tool::Clang)))
    Release = llvm::VersionTuple(LLVM_VERSION_MAJOR);
  if (Release.getMajor() < OldestClang)
    return failure("clang {0} is too old; give --clang a clang {1} or later",
                   Release.getAsString(), OldestClang);
  if (Release.getMajor() == LLVM_VERSION_MAJOR)
    if (Error E = U.Tools.path(Tool::Plugin).moveInto(Plugin))
      return E;
  bool AllNvcc = isNvcc(U.In.BuildCompiler);
  Words Flags = toClangFlags(readCudaFlags(U.In.Flags).Kept, AllNvcc);
  // The toolchain already follows these.
  llvm::erase_if(Flags, [](StringRef Flag) {
    return Flag.starts_with("--cuda-path=") ||
           Flag.starts_with("--ptxas-path=");
  });

  Base = {Clang,
          "-x",
          "cuda",
          "--cuda-device-only",
          "--cuda-gpu-arch=" + U.arch().name(),
          "-Wno-unknown-cuda-version"};
  if (Error E = addToolkit(Flags))
    return E;
  // The command of a clang build is taken as it is.
  if (!hasPrefixed(Flags, "-O") && (AllNvcc || !U.In.isFromBuild()))
    Flags.insert(Flags.begin(), "-O3");
  if (U.In.Copy)
    Base.emplace_back("-iquote.");
  llvm::append_range(Base, Flags);

  InputReport &Entry = U.Result.Inputs.front();
  Entry.Compiler = "clang";
  Entry.Flags = std::move(Flags);
  return Error::success();
}

Words ClangCompile::stockCommand() const {
  Words Stock = Base;
  llvm::append_range(Stock, Habits.flags());
  return Stock;
}

/// An overlay puts each edited copy in the place of its file.
static Expected<std::string> writeOverlay(const Unit &U,
                                          const ScratchFolder &Folder,
                                          ArrayRef<SourceEdit> Edits) {
  auto Edited = applyEdits(U, Edits);
  if (!Edited)
    return Edited.takeError();
  llvm::json::Array Roots;
  for (const auto &[File, Text] : *Edited) {
    Expected<std::string> Copy = Folder.write(Twine(Roots.size()), Text);
    if (!Copy)
      return Copy.takeError();
    Roots.push_back(llvm::json::Object{
        {"type", "file"}, {"name", File}, {"external-contents", *Copy}});
  }
  llvm::json::Value Overlay = llvm::json::Object{{"version", 0},
                                                 {"use-external-names", false},
                                                 {"roots", std::move(Roots)}};
  return Folder.write("overlay.json", text("{0}", Overlay));
}

Expected<ProcessResult>
ClangCompile::runClang(ArrayRef<std::string> Extra,
                       std::vector<SourceEdit> Edits) const {
  Command C{Base, U.In.Directory};
  // A remark that matches no pass makes clang track source lines and print
  // none. Line tables would put labels in the PTX, which change the SASS.
  if (isWatched())
    C.Args.insert(C.Args.begin() + 1, {"-Rpass=^$", "-fpass-plugin=" + Plugin});
  C.Args.insert(C.Args.begin() + 1, "-Qunused-arguments");
  llvm::append_range(C.Args, Habits.flags());
  llvm::append_range(C.Args, Extra);
  llvm::append_range(Edits, Habits.edits());
  std::optional<ScratchFolder> Copies;
  if (!Edits.empty()) {
    if (Error E = ScratchFolder::create().moveInto(Copies))
      return E;
    C.Args.emplace_back("-ivfsoverlay");
    if (Error E =
            writeOverlay(U, *Copies, Edits).moveInto(C.Args.emplace_back()))
      return E;
  }
  C.Args.insert(C.Args.end(), {"-S", U.In.Path, "-o", "-"});
  return U.Tools.run(std::move(C));
}

static Error clangFailure(ProcessResult Result) {
  // Its request for a bug report lists Gestell's own command line.
  StringRef Said = Result.Err;
  Result.Err = Said.take_front(Said.find("PLEASE submit a bug report")).str() +
               (Said.contains("PLEASE submit") ? "clang crashed." : "");
  Result.Out.clear();
  return llvm::make_error<ToolFailure>("clang", std::move(Result));
}

Expected<std::string> ClangCompile::compileFirst() {
  std::string Depfile = U.Scratch.path("input.d");
  Words Extra = {"-MD", "-MF", Depfile, "-MT", "ptx", "-fno-crash-diagnostics"};
  if (isWatched() && (U.willReplay() || !U.Options.SaveTemps.empty()))
    Extra.insert(Extra.end(),
                 {"-mllvm", "-gestell-save-input=" + savedInput()});
  if (isWatched() && U.Options.Timeline)
    Extra.insert(Extra.end(), {"-mllvm", "-gestell-timeline"});

  Expected<ProcessResult> Ran = runClang(Extra);
  while (Ran && !Ran->succeeded() && Habits.cure(Ran->Err)) {
    Expected<ProcessResult> Again = runClang(Extra);
    // The user should see errors in their own code, not a clash with ours.
    if (Again && !Again->succeeded() && NvccHabits::clashes(Again->Err))
      break;
    Ran = std::move(Again);
  }
  if (!Ran)
    return Ran.takeError();
  if (!Ran->succeeded())
    return clangFailure(std::move(*Ran));
  if (!isPtx(Ran->Out))
    return failure("'{0}' printed no PTX; check --clang and the flags after --",
                   Base.front());

  if (SmallVector<StringRef, 2> Match;
      llvm::Regex("gestell: warning: no optional pass named '([^']*)' ran")
          .match(Ran->Err, &Match))
    return failure("-gestell-skip: no optional pass named '{0}' ran; "
                   "--format=json lists the passes that do",
                   Match[1]);

  U.Diagnostics = std::move(Ran->Err);
  U.addDependencies(Depfile);
  Habits.settle();
  return std::move(Ran->Out);
}

Expected<std::string>
ClangCompile::compileAgain(const FrontEndChange &Change) const {
  Words Extra = Change.ExtraFlags;
  Extra.insert(Extra.end(), {"-w", "-fno-crash-diagnostics"});
  if (WithLines)
    Extra.emplace_back(LineTables);
  Expected<ProcessResult> Ran = runClang(Extra, Change.Edits);
  if (!Ran)
    return Ran.takeError();
  if (!Ran->succeeded())
    return clangFailure(std::move(*Ran));
  return std::move(Ran->Out);
}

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
static Words backEndFlags(ArrayRef<std::string> Cc1, Arch Target) {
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
      Made.CompileFlags = backEndFlags(Job, U.arch());
    else if (llvm::is_contained(Job, "--gpu-name"))
      Made.PtxasFlags = ptxasFlagsIn(Job);
  }
  if (Made.PtxasFlags.empty())
    return failure("with these flags clang does not run ptxas; leave out "
                   "-foffload-lto, or analyse the linked program");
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
  Expected<std::string> Ptx = Compile->compileFirst();
  Expected<Recipe> Made = Asking.get();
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
  if (U.Options.Search)
    offerNvcc(U, *Made);
  Expected<Module> M = assembleModule(U, *Ptx, std::move(*Made), {"source"});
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
