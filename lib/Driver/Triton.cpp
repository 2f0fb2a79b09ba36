// Analyses the cubin that Triton shipped. LLVM 22 does not turn Triton's IR
// into the same PTX, so nothing is compiled again.

#include "Triton.h"
#include "FrontEnds.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace {
struct Metadata {
  Launch Shape;
  std::string Version;
};
} // namespace

static std::string withSuffix(StringRef Path, StringRef Suffix) {
  llvm::SmallString<128> Other(Path);
  path::replace_extension(Other, Suffix);
  return Other.str().str();
}

static std::optional<Metadata> readMetadata(StringRef Sibling) {
  constexpr uint64_t MaxBytes = 1 << 16;
  std::string Path = withSuffix(Sibling, "json");
  uint64_t Size = 0;
  if (!fs::is_regular_file(Path) || fs::file_size(Path, Size) ||
      Size > MaxBytes)
    return std::nullopt;
  std::string Text = llvm::expectedToOptional(readFile(Path)).value_or("");
  if (!isShallowJson(Text))
    return std::nullopt;
  auto Json = llvm::expectedToOptional(llvm::json::parse(Text));
  const llvm::json::Object *Fields = Json ? Json->getAsObject() : nullptr;
  if (!Fields)
    return std::nullopt;
  int64_t Warps = Fields->getInteger("num_warps").value_or(0);
  int64_t Shared = Fields->getInteger("shared").value_or(0);
  if (Warps < 1 || Warps > 32 || Shared < 0 || Shared > INT32_MAX)
    return std::nullopt;
  return Metadata{{Dim3{unsigned(Warps) * 32, 1, 1}, LaunchSource::Triton,
                   unsigned(Shared)},
                  Fields->getString("triton_version").value_or("").str()};
}

/// One whose .json is damaged is known by the files beside it, and must fail.
static bool isTritonCubin(StringRef Cubin) {
  auto Has = [&](StringRef Suffix) {
    return fs::is_regular_file(withSuffix(Cubin, Suffix));
  };
  return Has("cubin") &&
         (readMetadata(Cubin) || Has("ttir") || Has("llir") ||
          fs::exists(joinPath(path::parent_path(Cubin),
                              "__grp__" + path::stem(Cubin) + ".json")));
}

/// Triton writes the .json last, so the cubin was there once.
static bool hasLostCubin(StringRef Ptx) {
  return fs::is_regular_file(Ptx) &&
         !fs::is_regular_file(withSuffix(Ptx, "cubin")) && readMetadata(Ptx);
}

std::vector<std::string> driver::findTritonCubins(StringRef Path) {
  std::vector<std::string> Cubins;
  if (fs::is_regular_file(Path)) {
    StringRef File = path::filename(Path);
    File.consume_front("__grp__");
    std::string Cubin =
        withSuffix(joinPath(path::parent_path(Path), File), "cubin");
    if (isTritonCubin(Cubin))
      Cubins.push_back(std::move(Cubin));
    return Cubins;
  }
  std::error_code Why;
  for (fs::recursive_directory_iterator It(Path, Why), End; It != End && !Why;
       It.increment(Why)) {
    if (It.level() >= 2) // Deep enough for ~/.triton.
      It.no_push();
    StringRef File = It->path(), Suffix = path::extension(File);
    if ((Suffix == ".cubin" && isTritonCubin(File)) ||
        (Suffix == ".ptx" && hasLostCubin(File)))
      Cubins.push_back(withSuffix(File, "cubin"));
  }
  llvm::sort(Cubins);
  return Cubins;
}

Error driver::loadTriton(Unit &U) {
  std::optional<Metadata> Said = readMetadata(U.In.Path);
  if (!Said)
    return failure("its .json cannot be read; run the Triton kernel again");
  U.Declared = Said->Shape;
  U.Dependencies.push_back(withSuffix(U.In.absolute(), "json"));
  U.Result.Inputs.front().Compiler = "triton";
  if (!Said->Version.empty())
    U.Result.Toolchain["triton"] = Said->Version;
  return loadImages(U);
}
