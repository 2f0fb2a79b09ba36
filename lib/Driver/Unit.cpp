// Runs one unit: its front end, then its kernels.

#include "FrontEnds.h"
#include "UnitCache.h"
#include "gestell/Config.h"
#include "gestell/Toolchain/Depfile.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;

static std::vector<std::string> toolchainRoots(const Toolchain &Tools) {
  std::vector<std::string> Roots;
  if (auto Headers = llvm::expectedToOptional(Tools.path(Tool::CudaHeaders)))
    Roots.push_back(*Headers);
  if (auto Header = llvm::expectedToOptional(Tools.path(Tool::CompatHeader)))
    Roots.push_back(llvm::sys::path::parent_path(*Header).str());
  return Roots;
}

Unit::Unit(const Task &Work, const Session &Run, ScratchFolder Scratch)
    : Work(Work), In(*Work.In), Run(Run), Options(Run.Options),
      Tools(*Work.Tools), Scratch(std::move(Scratch)),
      Sources(toolchainRoots(Tools)) {
  Result.Toolchain["gestell"] = GESTELL_VERSION;
  Result.Inputs.push_back({In.Name, formatName(In.Form).str()});
  for (StringRef Option : {"-isystem", "--system-include"})
    for (const std::string &Given : valuesOf(In.Flags, Option))
      // Some builds give their own root in this way.
      if (std::string Folder = absolutePath(Given, In.Directory);
          !StringRef(In.absolute()).starts_with(Folder + "/"))
        Sources.addSystemFolder(Folder);
  for (const auto &[File, Bytes] : Options.Unsaved)
    Sources.setText(File, Bytes);
}

void Unit::used(Tool T) {
  if (std::string Version = Tools.version(T); !Version.empty())
    Result.Toolchain[toolName(T).str()] = std::move(Version);
}

std::vector<std::string> Unit::filesListedIn(StringRef Depfile) const {
  std::vector<std::string> Files =
      parseDepfile(llvm::expectedToOptional(readFile(Depfile)).value_or(""));
  for (std::string &File : Files)
    File = absolutePath(File, In.Directory);
  return Files;
}

std::vector<std::string> Unit::userFiles() const {
  std::vector<std::string> Files;
  for (StringRef File : Dependencies)
    if (!Sources.isToolchainHeader(File) &&
        !File.starts_with("/usr/include/") && !File.contains("/lib/gcc/") &&
        !File.contains("/sysroot/"))
      Files.push_back(File.str());
  return Files;
}

Error Unit::saveTemp(const Twine &Suffix, StringRef Content) const {
  if (Options.SaveTemps.empty() || Content.empty())
    return Error::success();
  return writeFileAtomically(
      joinPath(Options.SaveTemps, Work.Stem + "." + Suffix), Content);
}

Error Unit::saveTempFrom(StringRef Suffix, StringRef File) const {
  if (Options.SaveTemps.empty())
    return Error::success();
  Expected<std::string> Content = readFile(File);
  return Content ? saveTemp(Suffix, *Content) : Content.takeError();
}

static Error runFrontEnd(Unit &U) {
  CudaFlags Flags = readCudaFlags(U.In.Flags);
  if (Flags.DeviceDebug)
    return debugBuild();
  if (Flags.LinkTime)
    U.remark(text("{0} was compiled alone, without link-time optimisation; "
                  "analyse the linked program to see its final code.",
                  U.In.Name));
  U.Run.progress("compiling " + U.In.Name + " for " + U.arch().name());
  switch (U.In.Form) {
  case Format::Cuda:
    return U.Work.UsesNvcc ? compileWithNvcc(U) : compileWithClang(U);
  case Format::Mlir:
    return compileMlir(U);
  case Format::IR:
    return compileIR(U);
  case Format::Ptx:
    return assemblePtx(U);
  case Format::Triton:
    return loadTriton(U);
  case Format::Cubin:
  case Format::FatBinary:
  case Format::Object:
    return loadImages(U);
  case Format::Report:
    break;
  }
  llvm_unreachable("a saved report makes no task");
}

/// Compiles with nvcc what clang refused. If nvcc refuses it too, the user gets
/// clang's \p Errors.
static Expected<UnitOutput> fallBack(Task Work, const Session &Run,
                                     StringRef Errors) {
  Work.Tools = std::exchange(Work.Fallback, nullptr);
  Work.UsesNvcc = true;
  std::optional<UnitOutput> Output =
      llvm::expectedToOptional(runUnit(Work, Run));
  if (!Output)
    return llvm::createStringError(Errors);
  size_t First = Errors.find("error: ");
  StringRef Line = Errors.substr(Errors.rfind('\n', First) + 1);
  Output->remark(text("nvcc compiled {0}, so no pass is named; clang cannot "
                      "({1}), as --compiler=clang shows.",
                      Work.In->Name, Line.split('\n').first));
  return std::move(*Output);
}

Expected<UnitOutput> driver::runUnit(const Task &Work, const Session &Run) {
  UnitCache Known(Work, Run);
  if (std::optional<UnitOutput> Hit = Known.find())
    return std::move(*Hit);

  // Better said before a long compile than after it.
  if (Error E = Work.Tools->path(Tool::Nvdisasm).takeError())
    return E;
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Unit U(Work, Run, std::move(*Scratch));
  if (Error E = runFrontEnd(U)) {
    E = explainOldPtxas(std::move(E), U);
    if (U.ClangRefused && Work.Fallback)
      return fallBack(Work, Run, toString(std::move(E)));
    return E;
  }
  if (Error E = examineKernels(U))
    return E;
  U.Source.finish();
  attachSources(U);
  llvm::append_range(U.Dependencies, filesNamedBy(U.In.Flags, U.In.Directory));
  for (const Module &M : U.Modules)
    llvm::append_range(U.Dependencies, M.FlagFiles);

  // The key has the input's own content, and a copy of it will be gone.
  llvm::erase(U.Dependencies, U.In.absolute());
  llvm::sort(U.Dependencies);
  U.Dependencies.erase(llvm::unique(U.Dependencies), U.Dependencies.end());
  Known.store(U);
  return std::move(static_cast<UnitOutput &>(U));
}
