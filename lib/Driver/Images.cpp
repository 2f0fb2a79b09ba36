// Loads the cubins of a binary, and assembles the PTX that has no cubin.

#include "FrontEnds.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;

/// A line table names files as they were where it was made. A relative name may
/// start at the binary. For Triton, whose caches travel, a file of the same
/// name nearby serves if it defines the kernel.
static void findMovedSource(Unit &U, const Kernel &K, const std::string &File) {
  namespace path = llvm::sys::path;
  bool IsTriton = U.In.Form == Format::Triton;
  if (U.Sources.text(File) || (!IsTriton && path::is_absolute(File)))
    return;
  StringRef Folder = path::parent_path(U.In.Path);
  for (const std::string &Near :
       {Folder.str(), joinPath(Folder, ".."), std::string(".")}) {
    std::string Candidate =
        absolutePath(IsTriton ? path::filename(File) : StringRef(File), Near);
    U.Dependencies.push_back(Candidate);
    std::optional<StringRef> Text = U.Sources.text(Candidate);
    if (!Text || (IsTriton && !Text->contains("def " + K.Name + "(")))
      continue;
    U.Sources.setText(File, Text->str());
    U.Moved[File] = Candidate;
    return;
  }
}

static void findMovedSources(Unit &U, const Kernel &K) {
  llvm::StringSet<> Sought;
  for (const auto &[Offset, Frames] : K.Notes.Frames)
    for (const Frame &F : Frames ? ArrayRef(*Frames) : ArrayRef<Frame>())
      if (Sought.insert(F.File).second)
        findMovedSource(U, K, F.File);
}

static Error loadCubin(Unit &U, std::string Bytes, bool &SawDebug) {
  Module M;
  if (Error E = readCubin(Bytes, &U.Sources).moveInto(M.Binary))
    return E;
  if (M.Binary.IsDebug) {
    SawDebug |= !M.Binary.Kernels.empty();
    return Error::success();
  }
  for (const Kernel &K : M.Binary.Kernels)
    findMovedSources(U, K);
  if (!M.Binary.Ptx.empty())
    M.Ptx = llvm::expectedToOptional(parsePtx(M.Binary.Ptx));
  if (M.hasSourceLines())
    M.Stages.emplace_back("source");
  else if (!M.Binary.Kernels.empty())
    U.remark(text("{0} has code with no line tables; build it with -lineinfo "
                  "to see source lines.",
                  U.In.Name));
  if (M.Ptx)
    M.Stages.emplace_back("ptx");
  M.Stages.emplace_back("sass");
  if (!M.Binary.PtxasVersion.empty())
    U.Result.Toolchain.try_emplace("ptxas", M.Binary.PtxasVersion);
  if (U.keepsCubins()) {
    M.PtxText = M.Binary.Ptx;
    M.CubinBytes = std::move(Bytes);
  }
  U.Modules.push_back(std::move(M));
  return Error::success();
}

static Error loadPtx(Unit &U, StringRef Text) {
  if (!Text.contains(".entry"))
    return Error::success();
  U.remark(text("{0} has code with PTX and no cubin for {1}. It was assembled "
                "here, and the GPU driver's own compiler may give other SASS.",
                U.In.Name, U.arch().name()));
  Recipe Made;
  Made.PtxasFlags = {"--gpu-name", U.arch().name()};
  return adopt(U, assembleModule(U, Text.rtrim('\0'), std::move(Made)));
}

Error driver::loadImages(Unit &U) {
  bool SawDebug = false;
  for (const DeviceImage &Image : U.Work.Images) {
    Expected<std::string> Bytes = Image.contents();
    if (!Bytes)
      return Bytes.takeError();
    if (Error E = Image.Kind == ImageKind::Cubin
                      ? loadCubin(U, std::move(*Bytes), SawDebug)
                      : loadPtx(U, *Bytes))
      return E;
  }
  if (!SawDebug)
    return Error::success();
  if (llvm::all_of(U.Modules,
                   [](const Module &M) { return M.Binary.Kernels.empty(); }))
    return debugBuild();
  U.remark(
      text("Left out the parts of {0} that are debug builds (-G).", U.In.Name));
  return Error::success();
}
