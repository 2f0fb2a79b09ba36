// The key has what is known before the compile. The headers are known only
// after it, so an entry lists them with a digest, and a hit checks that.

#include "UnitCache.h"
#include "FrontEnds.h"
#include "Launch/OtherInputs.h"
#include "gestell/Source/SyntaxArchive.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <set>

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;

namespace {
/// The parts of an entry.
enum EntryPart : uint8_t {
  FilesPart,
  DigestPart,
  ReportPart,
  UnmatchedPart,
  WarningsPart,
  NotLaunchedPart,
  LaunchesPart,
  PartCount
};
} // namespace

static std::string quickDigest(StringRef Content) {
  llvm::XXH128_hash_t Hash = llvm::xxh3_128bits(arrayRefFromStringRef(Content));
  return llvm::utohexstr(Hash.high64) + '.' + llvm::utohexstr(Hash.low64);
}

static std::string digestOfFile(const std::string &Path) {
  if (!fs::is_regular_file(Path))
    return "absent";
  auto File = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  return File ? quickDigest((*File)->getBuffer()) : "unreadable";
}

static void addTools(CacheKey &Key, const Task &Work) {
  Key.addProgram(fs::getMainExecutable(nullptr, nullptr));
  for (Tool T : {Tool::Ptxas, Tool::Nvdisasm, Tool::Libdevice, Tool::Compile,
                 Tool::Mlir})
    Work.Tools->identify(T, Key);
  if (Work.In->Form != Format::Cuda)
    return;
  for (Tool T : {Work.UsesNvcc ? Tool::Nvcc : Tool::Clang, Tool::Plugin,
                 Tool::ClangPlugin, Tool::CompatHeader})
    Work.Tools->identify(T, Key);
  Key.add(llvm::expectedToOptional(Work.Tools->path(Tool::CudaHeaders))
              .value_or(""));
  for (const char *Name : CompilerVariables) {
    const char *Value = std::getenv(Name);
    Key.add(Value ? Value : "");
  }
}

static void addInput(CacheKey &Key, const Task &Work) {
  const Input &In = *Work.In;
  Key.add(In.Name).add(formatName(In.Form)).add(In.BuildCompiler);
  // Names in a report are relative to the current folder.
  Key.add(absolutePath(".")).add(In.Directory).add(In.Copy ? "" : In.Path);
  Key.add(Work.Target.Real.name()).add(Work.Target.Virtual.name());
  if (Work.Images.empty())
    Key.add(quickDigest(In.content()));
  for (const DeviceImage &Image : Work.Images)
    Key.add(quickDigest(Image.Stored));
  Key.addList(In.Flags).add(std::to_string(In.GivenFlags));
  // A flag may name a file that no compiler lists, such as another plugin.
  for (StringRef Flag : In.Flags) {
    std::string File = absolutePath(
        Flag.contains('=') ? Flag.rsplit('=').second : Flag, In.Directory);
    if (fs::is_regular_file(File))
      Key.addProgram(File);
  }
}

static void addOptions(CacheKey &Key, const Session &Run) {
  const DriverOptions &Options = Run.Options;
  auto Optional = [](std::optional<unsigned> Value) {
    return Value ? std::to_string(*Value) : "default";
  };
  Key.add(Options.KernelPattern).add(Options.MlirPipeline).add(Options.Passes);
  Key.add(text("{0} {1} {2} {3} {4}", llvm::iterator_range(Options.Block),
               Optional(Options.DynamicShared), Optional(Options.Experiments),
               Options.CodegenOnly, Options.Timeline));
  Key.add(Options.DebugTracers ? "debug" : "").add(Optional(Options.Search));
  Key.addList(Options.Explain).add(Options.ShowIR ? "ir" : "");
  Key.addList(Options.PtxasFlags);
  Key.addList(Options.Grids).addList(Options.Parameters).add(Options.Gpu);
  for (const std::string &File : Options.LaunchFiles)
    Key.add(File).add(digestOfFile(File));
  for (const std::string &Export : Options.Profiles)
    Key.addProgram(Export);
}

UnitCache::UnitCache(const Task &Work, const Session &Run)
    : Work(Work), Run(Run) {
  // These write files, which a hit would not.
  if (!Work.Tools->cache().enabled() || !Run.Options.SaveTemps.empty() ||
      !Run.Options.SaveVariants.empty() || Run.Options.Reduce ||
      Run.Options.WithRecipe)
    return;
  Key.emplace("unit");
  addTools(*Key, Work);
  if (Work.In->Form == Format::Cuda)
    Work.Tools->identify(Tool::Nvcc, *Key);
  addInput(*Key, Work);
  addOptions(*Key, Run);
}

/// Where a new file would hide one of \p Headers from the compiler.
static std::set<std::string> hidingPlaces(const Input &In,
                                          ArrayRef<std::string> Headers) {
  std::set<std::string> Folders, Places;
  if (In.Form != Format::Cuda)
    return Places;
  Folders.insert(absolutePath(
      In.Copy ? "." : llvm::sys::path::parent_path(In.absolute())));
  for (const std::string &Folder : includeFolders(In.Flags))
    Folders.insert(absolutePath(Folder, In.Directory));
  // A quoted name is first sought beside the header that includes it.
  std::set<std::string> Sought = Folders;
  SourceFiles Known;
  for (StringRef Header : Headers)
    if (!Header.starts_with("/usr/") && !Known.isToolchainHeader(Header))
      Sought.insert(llvm::sys::path::parent_path(Header).str());
  for (StringRef Header : Headers) {
    SmallVector<StringRef> Spellings = {Header.rsplit("/include/").second};
    for (const std::string &Folder : Folders)
      if (StringRef Rest = Header; Rest.consume_front(Folder + "/"))
        Spellings.push_back(Rest);
    for (StringRef Spelling : Spellings)
      for (const std::string &Folder : Sought)
        if (!Spelling.empty())
          Places.insert(joinPath(Folder, Spelling));
  }
  return Places;
}

static std::string digestOfFiles(const Input &In, ArrayRef<std::string> Files) {
  CacheKey State("files");
  for (const std::string &File : Files)
    State.add(digestOfFile(File));
  for (const std::string &Place : hidingPlaces(In, Files))
    if (fs::exists(Place))
      State.add(Place);
  return State.digest();
}

static std::string joinList(ArrayRef<std::string> List) {
  return llvm::join(List, StringRef("\0", 1));
}

static std::vector<std::string> splitList(StringRef Joined) {
  SmallVector<StringRef> Items;
  Joined.split(Items, '\0', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return {Items.begin(), Items.end()};
}

/// What the other inputs say today of the launches of \p Kernels.
std::string UnitCache::launchesElsewhere(ArrayRef<std::string> Kernels) const {
  syntax::TranslationUnit Seen;
  for (const std::string &Symbol : Kernels)
    Seen.Kernels.emplace_back().Launches =
        Run.Others.launchesOf(Symbol, Work, Run);
  std::string Bytes;
  llvm::raw_string_ostream OS(Bytes);
  syntax::ArchiveWriter(Seen, OS).passUnit();
  return Bytes;
}

bool UnitCache::readsUnsaved(ArrayRef<std::string> Files) const {
  return llvm::any_of(Run.Options.Unsaved, [&](const auto &Unsaved) {
    return Unsaved.first == Work.In->absolute() ||
           llvm::is_contained(Files, Unsaved.first);
  });
}

std::optional<UnitOutput> UnitCache::find() const {
  auto Entry = Key ? Work.Tools->cache().find(*Key) : std::nullopt;
  if (!Entry || Entry->size() != PartCount)
    return std::nullopt;
  UnitOutput Output;
  Output.Dependencies = splitList((*Entry)[FilesPart]);
  if (readsUnsaved(Output.Dependencies) ||
      digestOfFiles(*Work.In, Output.Dependencies) != (*Entry)[DigestPart] ||
      launchesElsewhere(splitList((*Entry)[NotLaunchedPart])) !=
          (*Entry)[LaunchesPart] ||
      errorToBool(readReport((*Entry)[ReportPart]).moveInto(Output.Result)))
    return std::nullopt;
  Output.Unmatched = splitList((*Entry)[UnmatchedPart]);
  Output.Diagnostics = std::move((*Entry)[WarningsPart]);
  return Output;
}

/// A replay that ran out of time or was killed may do better next time.
static bool mayNotRepeat(const Report &R) {
  auto IsTransient = [](const auto &Tried) { return Tried.Transient; };
  for (const KernelReport &K : R.Kernels) {
    if (K.Search && llvm::any_of(K.Search->Failures, IsTransient))
      return true;
    for (const Finding &F : K.Findings)
      if (llvm::any_of(F.Experiments, IsTransient))
        return true;
  }
  return false;
}

/// The compiler may have seen either text of a file that changed meanwhile.
static bool anyChangedSince(llvm::sys::TimePoint<> Started, const Input &In,
                            ArrayRef<std::string> Files) {
  auto Changed = [&](const std::string &File) {
    fs::file_status Status;
    return !fs::status(File, Status) &&
           Status.getLastModificationTime() >= Started &&
           Status.getLastModificationTime() <= std::chrono::system_clock::now();
  };
  return llvm::any_of(Files, Changed) || (!In.Copy && Changed(In.absolute()));
}

void UnitCache::store(const UnitOutput &Output) const {
  if (!Key || Meanwhile.any() || mayNotRepeat(Output.Result) ||
      readsUnsaved(Output.Dependencies))
    return;
  std::string Digest = digestOfFiles(*Work.In, Output.Dependencies);
  if (anyChangedSince(Started, *Work.In, Output.Dependencies))
    return;
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  OS.SetBufferSize(1 << 16);
  writeReport(Output.Result, OS);
  OS.flush();
  Work.Tools->cache().store(*Key,
                            {joinList(Output.Dependencies), Digest, Text,
                             joinList(Output.Unmatched), Output.Diagnostics,
                             joinList(Output.NotLaunched),
                             launchesElsewhere(Output.NotLaunched)});
}

Expected<std::string>
driver::cachedCompile(const Task &Work, ArrayRef<std::string> Command,
                      std::vector<std::string> &Read,
                      function_ref<Expected<std::string>()> Compile) {
  const Cache &Kept = Work.Tools->cache();
  CacheKey Key("compile");
  addTools(Key, Work);
  addInput(Key, Work);
  Key.addProgram(Command.front()).addList(Command);
  if (auto Entry = Kept.find(Key); Entry && Entry->size() == 3) {
    Read = splitList((*Entry)[FilesPart]);
    if (digestOfFiles(*Work.In, Read) == (*Entry)[DigestPart])
      return std::move(Entry->back());
  }
  llvm::sys::TimePoint<> Started = std::chrono::system_clock::now();
  Mishaps Meanwhile;
  Expected<std::string> Output = Compile();
  if (!Output || !Kept.enabled() || Meanwhile.any())
    return Output;
  std::string Digest = digestOfFiles(*Work.In, Read);
  if (!anyChangedSince(Started, *Work.In, Read))
    Kept.store(Key, {joinList(Read), Digest, *Output});
  return Output;
}
