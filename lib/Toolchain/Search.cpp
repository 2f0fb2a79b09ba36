// Finds each tool on its own: a CUDA install often has ptxas and no nvdisasm.

#include "Search.h"
#include "gestell/Config.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace gestell;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using Paths = std::vector<std::string>;

namespace {

enum class Maker : uint8_t { Llvm, Nvidia, Gestell };

struct ToolRow {
  const char *Name;
  Maker From;
  /// Its place under its maker's folder.
  const char *Place;
  /// The option that chooses it, if there is one.
  const char *Option;
  /// The Debian or conda-forge package that has it.
  const char *Package;
};

// In the order of Tool.
constexpr ToolRow Rows[] = {
    {"clang", Maker::Llvm, "clang++", "--clang", "clang"},
    {"opt", Maker::Llvm, "opt", nullptr, "llvm"},
    {"llc", Maker::Llvm, "llc", nullptr, "llvm"},
    {"llvm-reduce", Maker::Llvm, "llvm-reduce", nullptr, "llvm"},
    {"nvcc", Maker::Nvidia, "bin/nvcc", "--nvcc", "cuda-nvcc"},
    {"ptxas", Maker::Nvidia, "bin/ptxas", "--ptxas", "cuda-nvcc-tools"},
    {"nvdisasm", Maker::Nvidia, "bin/nvdisasm", "--nvdisasm", "cuda-nvdisasm"},
    {"ncu", Maker::Nvidia, "bin/ncu", "--ncu", "nsight-compute"},
    {"libdevice", Maker::Nvidia, "nvvm/libdevice/libdevice.10.bc",
     "--cuda-path", "cuda-nvvm-tools"},
    {"cuda_runtime.h", Maker::Nvidia, "include/cuda_runtime.h", "--cuda-path",
     "cuda-cudart-dev"},
    {"gestell-lower", Maker::Gestell, "bin/gestell-lower", nullptr, nullptr},
    {"gestell-compile", Maker::Gestell, "bin/gestell-compile", nullptr,
     nullptr},
    {"gestell-mlir", Maker::Gestell, "bin/gestell-mlir", nullptr, nullptr},
    {"GestellPlugin.so", Maker::Gestell, "lib/GestellPlugin.so", nullptr,
     nullptr},
    {"nvcc-compat.h", Maker::Gestell, "share/gestell/nvcc-compat.h", nullptr,
     nullptr},
    {"gestell-run", Maker::Gestell, "bin/gestell-run", nullptr, nullptr},
    {"GestellClangPlugin.so", Maker::Gestell, "lib/GestellClangPlugin.so",
     nullptr, nullptr},
};

} // namespace

static const ToolRow &rowOf(Tool T) { return Rows[static_cast<size_t>(T)]; }

StringRef gestell::toolName(Tool T) { return rowOf(T).Name; }

std::string gestell::variable(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

static std::string onPath(StringRef Name) {
  auto Found = llvm::sys::findProgramByName(Name);
  return Found ? *Found : "";
}

/// The folder above the one that holds \p Program, once links are followed.
static std::string prefixOf(StringRef Program) {
  llvm::SmallString<128> Real;
  if (Program.empty() || fs::real_path(Program, Real))
    return "";
  return path::parent_path(path::parent_path(Real)).str();
}

static Paths llvmPlaces(const ToolRow &Row) {
  return {joinPath(GESTELL_LLVM_TOOLS, Row.Place),
          onPath(text("{0}-{1}", Row.Place, LLVM_VERSION_MAJOR)),
          onPath(Row.Place)};
}

static Paths nvidiaPlaces(const ToolRow &Row, const ToolchainOptions &Options) {
  Paths Places;
  auto Under = [&](const std::string &Root) {
    if (Root.empty())
      return;
    Places.push_back(joinPath(Root, Row.Place));
    // conda keeps the headers apart, and tools that may serve several targets.
    for (const char *Target : {"targets/x86_64-linux", "targets/sbsa-linux"})
      Places.push_back(joinPath(joinPath(Root, Target), Row.Place));
  };
  Under(Options.CudaPath);
  Under(variable("CUDA_PATH"));
  Under(variable("CUDA_HOME"));
  if (StringRef Program = Row.Place; Program.consume_front("bin/")) {
    Places.push_back(onPath(Program));
  } else {
    Under(prefixOf(onPath("ptxas")));
    Under(prefixOf(onPath("nvcc")));
  }
  Under("/usr/local/cuda");
  Under(variable("CONDA_PREFIX"));
  if (std::string Data = variable("XDG_DATA_HOME"); !Data.empty())
    Under(joinPath(Data, "gestell/cuda"));
  else if (llvm::SmallString<128> Home; path::home_directory(Home))
    Under(joinPath(Home, ".local/share/gestell/cuda"));
  Under(GESTELL_CUDA_FALLBACK);
  Under("/opt/cuda");
  Under("/usr/lib/cuda"); // Debian's own packages.
  return Places;
}

static Paths gestellPlaces(const ToolRow &Row,
                           const ToolchainOptions &Options) {
  Paths Prefixes = {Options.Prefix};
  if (Options.Prefix.empty())
    Prefixes = {prefixOf(fs::getMainExecutable(nullptr, nullptr)),
                prefixOf(onPath("gestell-lower"))};
  Paths Places;
  for (const std::string &Prefix : Prefixes)
    if (!Prefix.empty())
      Places.push_back(joinPath(Prefix, Row.Place));
  return Places;
}

static Error missing(Tool T) {
  const ToolRow &Row = rowOf(T);
  std::string Cure;
  if (T == Tool::Mlir)
    Cure = "build Gestell with -DGESTELL_MLIR=ON to read MLIR";
  else if (T == Tool::ClangPlugin)
    Cure = text("install clang's headers (apt install libclang-{0}-dev), and "
                "build Gestell again",
                LLVM_VERSION_MAJOR);
  else if (Row.From == Maker::Gestell)
    Cure = text("it belongs at {0} in Gestell's folder; build or install "
                "Gestell again",
                Row.Place);
  else if (Row.From == Maker::Llvm)
    Cure = text("install it (apt install {0}-{1})", Row.Package,
                LLVM_VERSION_MAJOR);
  else
    Cure = text("install the CUDA toolkit, or conda-forge's package "
                "(micromamba install -c conda-forge {0})",
                Row.Package);
  if (Row.Option)
    Cure += text(", or give {0}=PATH", Row.Option);
  return failure("cannot find {0}; {1}", Row.Name, Cure);
}

static Expected<std::string> checkChosen(const ToolRow &Row, StringRef Chosen) {
  std::string Path = Chosen.contains('/') ? Chosen.str() : onPath(Chosen);
  if (fs::is_regular_file(Path) && (!Row.Option || fs::can_execute(Path)))
    return absolutePath(Path);
  return failure("cannot run '{0}' as {1}: {2}; give {3} the path of the "
                 "program, or leave it out",
                 Chosen, Row.Name,
                 fs::exists(Path) ? "it is not a program" : "no such file",
                 Row.Option ? Row.Option : "the option");
}

Expected<std::string> gestell::findTool(Tool T,
                                        const ToolchainOptions &Options) {
  const ToolRow &Row = rowOf(T);
  if (auto Chosen = Options.Chosen.find(T); Chosen != Options.Chosen.end())
    return checkChosen(Row, Chosen->second);
  if (Row.From == Maker::Nvidia && !Options.CudaPath.empty() &&
      !fs::is_directory(joinPath(Options.CudaPath, "bin")) &&
      !fs::is_directory(joinPath(Options.CudaPath, "include")))
    return failure("'{0}' is not a CUDA toolkit; give --cuda-path the folder "
                   "that holds bin and include, or leave it out",
                   Options.CudaPath);

  Paths Places = Row.From == Maker::Llvm     ? llvmPlaces(Row)
                 : Row.From == Maker::Nvidia ? nvidiaPlaces(Row, Options)
                                             : gestellPlaces(Row, Options);
  for (const std::string &Place : Places)
    if (fs::is_regular_file(Place))
      return absolutePath(T == Tool::CudaHeaders ? path::parent_path(Place)
                                                 : StringRef(Place));
  return missing(T);
}
