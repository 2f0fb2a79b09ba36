// Compiles CUDA with nvcc. Its LLVM is closed, so the PTX is the first stage
// that can be seen, and source lines come from line tables.

#include "FrontEnds.h"
#include "NvccFlags.h"
#include "UnitCache.h"
#include "gestell/Toolchain/Depfile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <future>

using namespace gestell;
using namespace gestell::driver;
namespace path = llvm::sys::path;

namespace {

/// The commands that compile one unit.
struct NvccCompile {
  const Unit *U;
  std::string Nvcc;
  Words Flags;
  bool AddLines = false;

  Arch virtualArch() const {
    const CudaTarget &Target = U->Work.Target;
    return Target.Virtual ? Target.Virtual : Target.Real;
  }
  std::string virtualName() const {
    return "compute_" + virtualArch().name().substr(3);
  }
  Expected<ProcessResult> run(Words Args, StringRef File) const;
  Expected<ProcessResult> compile(Words First, StringRef File) const;
  Expected<ProcessResult> compileFirst(Words First) const;
  Expected<Words> ptxasFlags() const;
  StockRecipe stock() const;
  Expected<std::string> operator()(const FrontEndChange &Change) const;
};

} // namespace

/// The flags in them are already among the input's.
static Words withoutNvccVariables() {
  Words Emptied;
  for (const char *Name : NvccFlagVariables)
    if (std::getenv(Name))
      Emptied.push_back(text("{0}=", Name));
  return Emptied;
}

Expected<ProcessResult> NvccCompile::run(Words Args, StringRef File) const {
  Args.insert(Args.begin(), Nvcc);
  llvm::append_range(Args, Flags);
  Args.insert(Args.end(), {"-x", "cu", File.str()});
  return U->Tools.runChecked(
      {std::move(Args), U->In.Directory, withoutNvccVariables()});
}

/// Gives the PTX as the result's output.
Expected<ProcessResult> NvccCompile::compile(Words First,
                                             StringRef File) const {
  Expected<ScratchFolder> Folder = ScratchFolder::create();
  if (!Folder)
    return Folder.takeError();
  std::string Output = Folder->path("output.ptx");
  First.insert(First.end(), {"-ptx", "-arch=" + virtualName(), "-o", Output});
  if (AddLines)
    First.emplace_back("-lineinfo");
  Expected<ProcessResult> Ran = run(std::move(First), File);
  if (Ran)
    if (Error E = readFile(Output).moveInto(Ran->Out))
      return E;
  return Ran;
}

Expected<Words> NvccCompile::ptxasFlags() const {
  Expected<ProcessResult> Said =
      run({"-dryrun", "-cubin",
           text("-gencode=arch={0},code={1}", virtualName(), U->arch().name())},
          U->In.Path);
  if (!Said)
    return Said.takeError();
  for (StringRef Line : llvm::split(Said->Err, '\n'))
    if (Line.consume_front("#$ ") && Line.starts_with("ptxas "))
      return ptxasFlagsIn(splitCommand(Line));
  return failure(
      "with these flags nvcc does not run ptxas; analyse the linked program");
}

StockRecipe NvccCompile::stock() const {
  Words Args = {Nvcc, "-ptx", "-arch=" + virtualName()};
  if (AddLines)
    Args.emplace_back("-lineinfo");
  llvm::append_range(Args, Flags);
  Args.insert(Args.end(), {"-x", "cu"});
  StockRecipe Stock = stockRecipe(*U, StockRecipe::Form::Nvcc, std::move(Args));

  // nvcc preprocesses with the host compiler, which it seeks on PATH.
  const char *Chosen = std::getenv("NVCC_CCBIN");
  Words Hosts = {Chosen ? Chosen : "gcc"};
  for (StringRef Option : {"-ccbin", "--compiler-bindir"})
    llvm::append_range(Hosts, valuesOf(Flags, Option));
  Words Folders = {"/usr/bin"};
  if (auto Host = llvm::sys::findProgramByName(Hosts.back());
      Host && path::parent_path(*Host) != Folders.front())
    Folders.insert(Folders.begin(), path::parent_path(*Host).str());
  llvm::append_range(Stock.Compiler.Environment, withoutNvccVariables());
  Stock.Compiler.Environment.push_back("PATH=" + llvm::join(Folders, ":"));
  return Stock;
}

/// nvcc has no overlay, so it compiles a mirror of the user's files, in which
/// each says by #line where it came from.
Expected<std::string>
NvccCompile::operator()(const FrontEndChange &Change) const {
  auto Edited = editedFiles(*U, Change.Edits);
  if (!Edited)
    return Edited.takeError();
  Expected<ScratchFolder> Mirror = ScratchFolder::create();
  if (!Mirror)
    return Mirror.takeError();
  for (const std::string &File : U->userFiles())
    Edited->try_emplace(File, U->Sources.text(File).value_or(""));
  for (const auto &[File, Text] : *Edited) {
    std::string Copy;
    llvm::raw_string_ostream OS(Copy);
    (OS << "#line 1 \"").write_escaped(File) << "\"\n" << Text;
    if (Error E = createFolder(Mirror->path() + path::parent_path(File)))
      return E;
    if (Error E = Mirror->write(path::relative_path(File), Copy).takeError())
      return E;
  }

  Words First = Change.ExtraFlags;
  for (const std::string &Folder : includeFolders(Flags))
    First.push_back("-I" + Mirror->path() +
                    absolutePath(Folder, U->In.Directory));
  Expected<ProcessResult> Ran =
      compile(std::move(First), Mirror->path() + U->In.absolute());
  if (!Ran)
    return Ran.takeError();
  return std::move(Ran->Out);
}

/// Unsaved files need the mirror, and so the unit's dependencies.
Expected<ProcessResult> NvccCompile::compileFirst(Words First) const {
  if (U->Options.Unsaved.empty())
    return compile(std::move(First), U->In.Path);
  ProcessResult Result;
  if (Error E = (*this)({}).moveInto(Result.Out))
    return E;
  return Result;
}

static Expected<Module> build(const NvccCompile &Compile, const Words &Ptxas,
                              Words First, std::string *Warnings = nullptr) {
  Expected<ProcessResult> Ran = Compile.compileFirst(std::move(First));
  if (!Ran)
    return Ran.takeError();
  if (Warnings)
    *Warnings = std::move(Ran->Err);
  Recipe Made;
  Made.PtxasFlags = Ptxas;
  Made.FromSource = Compile;
  Made.Stock = Compile.stock();
  return assembleModule(*Compile.U, Ran->Out, std::move(Made));
}

/// Line information can change the code. Each kernel stays in \p Lined if its
/// code is the same as in \p Plain, and otherwise in \p Plain.
static void keepTrueCode(Unit &U, Module &Plain, Module &Lined) {
  std::vector<Kernel> Changed, Same;
  // By position: the names of internal symbols differ from run to run.
  for (auto [Index, True] : llvm::enumerate(Plain.Binary.Kernels)) {
    std::vector<Kernel> &Twins = Lined.Binary.Kernels;
    if (Index < Twins.size() && Twins[Index].Code == True.Code)
      Same.push_back(std::move(Twins[Index]));
    else
      Changed.push_back(std::move(True));
  }
  if (!Changed.empty())
    U.remark(text("-lineinfo changes the code of {0} of {1}, shown here as "
                  "built, without source lines; add -lineinfo after -- to see "
                  "the other code with them.",
                  counted(Changed.size(), "kernel"), U.In.Name));
  Plain.Binary.Kernels = std::move(Changed);
  Lined.Binary.Kernels = std::move(Same);
}

/// What clang's flags must be for nvcc, where a clang build is given to it.
static Words portableFlags(ArrayRef<std::string> ClangFlags) {
  Words Flags;
  for (StringRef Name : {"-D", "-U", "-I", "-isystem", "-include", "-std"})
    for (const std::string &Value : valuesOf(ClangFlags, Name))
      Flags.insert(Flags.end(), {Name.str(), Value});
  for (std::string &Flag : Flags)
    if (StringRef(Flag).starts_with("gnu++"))
      Flag.replace(0, 3, "c");
  return Flags;
}

Error driver::compileWithNvcc(Unit &U) {
  NvccCompile Plain{&U, "", readCudaFlags(U.In.Flags).Kept};
  if (Error E = U.Tools.path(Tool::Nvcc).moveInto(Plain.Nvcc))
    return E;
  if (U.In.isFromBuild() && !isNvcc(U.In.BuildCompiler))
    Plain.Flags = portableFlags(Plain.Flags);
  // These also mean -c, which contradicts -ptx.
  for (std::string &Flag : Plain.Flags)
    if (Flag == "-dc" || Flag == "--device-c")
      Flag = "-rdc=true";
  U.Result.Inputs.front().Compiler = "nvcc";
  U.Result.Inputs.front().Flags = Plain.Flags;
  Expected<Words> Ptxas = Plain.ptxasFlags();
  if (!Ptxas)
    return Ptxas.takeError();

  std::string Depfile = U.Scratch.path("input.d");
  if (!U.Options.Unsaved.empty()) {
    if (Error E = Plain
                      .run({"-M", "-arch=" + Plain.virtualName(), "-MF",
                            Depfile, "-MT", "ptx"},
                           U.In.Path)
                      .takeError())
      return E;
    U.addDependencies(Depfile);
  }
  std::future<const Outline *> Reading;
  if (mentionsLaunch(U.In.content()))
    Reading = std::async(std::launch::async, [&] { return U.Source.read(); });

  NvccCompile Lined = Plain;
  Words Options = deviceOptions(Plain.Flags);
  Lined.AddLines = !llvm::is_contained(Options, "-lineinfo") &&
                   !llvm::is_contained(Options, "--generate-line-info");
  std::future<Expected<Module>> Lining;
  if (Lined.AddLines)
    Lining = std::async(std::launch::async,
                        [&] { return build(Lined, *Ptxas, {}); });
  Expected<Module> Built = build(
      Plain, *Ptxas, {"-MD", "-MF", Depfile, "-MT", "ptx"}, &U.Diagnostics);
  std::optional<Module> WithLines;
  if (Lining.valid())
    WithLines = llvm::expectedToOptional(Lining.get());
  if (!Built)
    return Built.takeError();

  U.used(Tool::Nvcc);
  U.addDependencies(Depfile);
  if (WithLines) {
    keepTrueCode(U, *Built, *WithLines);
    if (Error E = adopt(U, std::move(*WithLines)))
      return E;
    if (Built->Binary.Kernels.empty())
      return Error::success();
  }
  return adopt(U, std::move(Built));
}

/// The flags under which nvcc compiles the program that clang compiled.
static Words rivalFlags(const Unit &U) {
  // clang allows both of these unasked.
  Words Flags = {"-O3", "-w", "--expt-relaxed-constexpr", "--extended-lambda"};
  TranslatedFlags Both = translateFlags(U);
  Words Given = deviceOptions(Both.Flags);
  llvm::append_range(Flags, portableFlags(Both.Flags));
  llvm::append_range(Flags, Both.NvccNumerics);
  constexpr std::pair<const char *, const char *> Spellings[] = {
      {"-ffast-math", "--use_fast_math"},
      {"-Ofast", "--use_fast_math"},
      {"-fgpu-approx-transcendentals", "--use_fast_math"},
      {"-fcuda-approx-transcendentals", "--use_fast_math"},
      {"-fgpu-flush-denormals-to-zero", "-ftz=true"},
      {"-fcuda-flush-denormals-to-zero", "-ftz=true"},
      {"-ffp-contract=off", "-fmad=false"},
      {"-fgpu-rdc", "-rdc=true"},
      {"-fcuda-rdc", "-rdc=true"}};
  for (auto [Clang, Nvcc] : Spellings)
    if (llvm::is_contained(Given, Clang) && !llvm::is_contained(Flags, Nvcc))
      Flags.emplace_back(Nvcc);
  return Flags;
}

namespace {

/// nvcc's compile of a whole file, which all its kernels share.
class SharedCompile {
public:
  SharedCompile(Unit &U, NvccCompile Plain) : U(U), Plain(std::move(Plain)) {}

  Expected<std::string> operator()(bool WithLines) {
    std::scoped_lock Hold(Lock);
    auto [Known, IsNew] = Results.try_emplace(WithLines);
    auto &[Ptx, Problem] = Known->second;
    if (IsNew)
      if (Error E = compile(WithLines).moveInto(Ptx))
        Problem = toString(std::move(E));
    if (!Problem.empty())
      return llvm::createStringError(Problem);
    return Ptx;
  }

private:
  Expected<std::string> compile(bool WithLines) {
    Words Command = {Plain.Nvcc, WithLines ? "-lineinfo" : ""}, Read;
    llvm::append_range(Command, Plain.Flags);
    if (!U.Options.Unsaved.empty()) {
      NvccCompile Own = Plain;
      Own.AddLines = WithLines;
      return Own({});
    }
    Expected<std::string> Ptx =
        cachedCompile(U.Work, Command, Read, [&]() -> Expected<std::string> {
          NvccCompile Own = Plain;
          Own.AddLines = WithLines;
          std::string Depfile = U.Scratch.path("nvcc.d");
          Expected<ProcessResult> Ran =
              Own.compile({"-MD", "-MF", Depfile, "-MT", "ptx"}, U.In.Path);
          Expected<std::string> Listed =
              Ran ? readFile(Depfile) : Ran.takeError();
          if (!Listed)
            return Listed;
          Read.clear();
          for (const std::string &File : parseDepfile(*Listed))
            Read.push_back(absolutePath(File, U.In.Directory));
          llvm::erase(Read, U.In.absolute());
          return std::move(Ran->Out);
        });
    llvm::append_range(U.Dependencies, Read);
    if (Ptx)
      U.used(Tool::Nvcc);
    return Ptx;
  }

  Unit &U;
  NvccCompile Plain;
  std::mutex Lock;
  std::map<bool, std::pair<std::string, std::string>> Results;
};

} // namespace

void driver::offerNvcc(Unit &U, Recipe &Made) {
  std::optional<std::string> Nvcc =
      llvm::expectedToOptional(U.Tools.path(Tool::Nvcc));
  if (!Nvcc && U.Options.Search)
    U.remark("nvcc was not found, so the search did not try its compile; name "
             "one with --nvcc.");
  if (!Nvcc)
    return;
  NvccCompile Plain{&U, *Nvcc, rivalFlags(U)};
  Made.NvccStock = Plain.stock();
  auto Shared = std::make_shared<SharedCompile>(U, std::move(Plain));
  Made.FromNvcc = [Shared](bool WithLines) { return (*Shared)(WithLines); };
}
