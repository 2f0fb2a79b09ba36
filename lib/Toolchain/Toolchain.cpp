// Runs the outside tools, so many at a time, and remembers what they gave.

#include "gestell/Toolchain/Toolchain.h"
#include "Search.h"
#include "gestell/Config.h"
#include "gestell/Toolchain/Mishaps.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Threading.h"
#include <array>
#include <condition_variable>
#include <mutex>

using namespace gestell;
namespace fs = llvm::sys::fs;

static std::string cacheFolder(const ToolchainOptions &Options) {
  if (!Options.UseCache)
    return "";
  if (std::string Chosen = variable("GESTELL_CACHE_DIR"); !Chosen.empty())
    return absolutePath(Chosen);
  llvm::SmallString<128> Caches;
  return llvm::sys::path::cache_directory(Caches) ? joinPath(Caches, "gestell")
                                                  : "";
}

static uint64_t cacheBytes() {
  uint32_t Megabytes = 0;
  if (StringRef(variable("GESTELL_CACHE_MB")).getAsInteger(10, Megabytes))
    Megabytes = 1024;
  return uint64_t(Megabytes) << 20;
}

namespace {
/// Counts the tools that are running.
struct JobSlots {
  std::mutex Lock;
  std::condition_variable Freed;
  unsigned Taken = 0;
};
} // namespace

struct Toolchain::State {
  /// What is learnt of a tool, once.
  struct Known {
    std::once_flag Sought, Asked;
    std::string Path, Problem, Version;
  };

  explicit State(ToolchainOptions Given)
      : Options(std::move(Given)),
        Jobs(Options.Jobs
                 ? Options.Jobs
                 : llvm::hardware_concurrency().compute_thread_count()),
        Results(cacheFolder(Options), cacheBytes()) {}

  ToolchainOptions Options;
  unsigned Jobs;
  Cache Results;
  std::array<Known, static_cast<size_t>(Tool::ClangPlugin) + 1> Tools;

  std::shared_ptr<JobSlots> Slots = std::make_shared<JobSlots>();
  std::mutex Lock;
  std::optional<ScratchFolder> LinkedRoot;
};

Toolchain::Toolchain(ToolchainOptions Options)
    : Self(std::make_unique<State>(std::move(Options))) {}
Toolchain::Toolchain(ToolchainOptions Options, const Toolchain &Parent)
    : Toolchain(std::move(Options)) {
  Self->Jobs = Parent.Self->Jobs;
  Self->Slots = Parent.Self->Slots;
}
Toolchain::~Toolchain() = default;

unsigned Toolchain::jobs() const { return Self->Jobs; }
const Cache &Toolchain::cache() const { return Self->Results; }
const ToolchainOptions &Toolchain::options() const { return Self->Options; }

Expected<std::string> Toolchain::path(Tool T) const {
  State::Known &Known = Self->Tools[static_cast<size_t>(T)];
  std::call_once(Known.Sought, [&] {
    if (Error E = findTool(T, Self->Options).moveInto(Known.Path))
      Known.Problem = toString(std::move(E));
  });
  if (Known.Path.empty())
    return llvm::createStringError(Known.Problem);
  return Known.Path;
}

std::string gestell::versionIn(StringRef Banner) {
  SmallVector<StringRef, 3> Match;
  if (llvm::Regex("(, V|[Vv]ersion )([0-9]+(\\.[0-9]+)+)")
          .match(Banner, &Match))
    return Match[2].str();
  return "";
}

/// It takes no job's slot: the answer is quick, and other work waits for it.
static std::string askVersion(const std::string &Program) {
  std::optional<ProcessResult> Said = llvm::expectedToOptional(
      runProcess({{Program, "--version"}, "", {}, /*Seconds=*/10}));
  return Said ? versionIn(Said->Out) : "";
}

std::string Toolchain::version(Tool T) const {
  State::Known &Known = Self->Tools[static_cast<size_t>(T)];
  std::call_once(Known.Asked, [&] {
    std::optional<std::string> Path = llvm::expectedToOptional(path(T));
    if (Path && T >= Tool::Lower)
      Known.Version = GESTELL_VERSION;
    else if (Path && T < Tool::Libdevice)
      Known.Version = askVersion(*Path);
  });
  return Known.Version;
}

void Toolchain::print(raw_ostream &OS) const {
  for (size_t Index = 0; Index != Self->Tools.size(); ++Index) {
    auto T = static_cast<Tool>(Index);
    Expected<std::string> Path = path(T);
    std::string Version = version(T);
    OS << toolName(T) << '\t' << (Version.empty() ? "-" : Version) << '\t'
       << (Path ? *Path : toString(Path.takeError())) << '\n';
  }
}

void Toolchain::identify(Tool T, CacheKey &Key) const {
  std::string Path = llvm::expectedToOptional(path(T)).value_or("");
  Key.addProgram(Path);
  // A wrapper script stays the same when the program behind it changes.
  auto Start = llvm::MemoryBuffer::getFileSlice(Path, 2, 0);
  if (Start && (*Start)->getBuffer() == "#!")
    Key.add(version(T));
}

Expected<std::string> Toolchain::cudaRoot() const {
  Expected<std::string> Headers = path(Tool::CudaHeaders);
  if (!Headers)
    return Headers.takeError();
  Expected<std::string> Libdevice = path(Tool::Libdevice);
  if (!Libdevice)
    return Libdevice.takeError();
  using llvm::sys::path::parent_path;
  StringRef Nvvm = parent_path(parent_path(*Libdevice));
  StringRef Root = parent_path(Nvvm);
  if (fs::exists(joinPath(Root, "bin")) &&
      fs::exists(joinPath(Root, "include")))
    return Root.str();

  // clang accepts only a folder with all three, which conda need not make.
  std::scoped_lock Hold(Self->Lock);
  if (!Self->LinkedRoot) {
    if (Error E = ScratchFolder::create().moveInto(Self->LinkedRoot))
      return E;
    (void)fs::create_directory(Self->LinkedRoot->path("bin"));
    (void)fs::create_link(*Headers, Self->LinkedRoot->path("include"));
    (void)fs::create_link(Nvvm, Self->LinkedRoot->path("nvvm"));
  }
  return Self->LinkedRoot->path();
}

Expected<ProcessResult> Toolchain::run(Command C) const {
  // A tool that is killed cannot remove its own temporary files.
  Expected<ScratchFolder> Temporary = ScratchFolder::create();
  if (!Temporary)
    return Temporary.takeError();
  C.Environment.push_back("TMPDIR=" + Temporary->path());
  if (unsigned Most = Self->Options.Seconds)
    C.Seconds = C.Seconds ? std::min(C.Seconds, Most) : Most;

  JobSlots &Slots = *Self->Slots;
  {
    std::unique_lock Hold(Slots.Lock);
    Slots.Freed.wait(Hold, [&] { return Slots.Taken < Self->Jobs; });
    ++Slots.Taken;
    if (Self->Options.Log)
      Self->Options.Log(quoteCommand(C.Args));
  }
  llvm::scope_exit Release([&] {
    std::scoped_lock Hold(Slots.Lock);
    --Slots.Taken;
    Slots.Freed.notify_one();
  });
  Expected<ProcessResult> Ran = runProcess(C);
  if (Ran)
    Mishaps::noteEnding(*Ran);
  return Ran;
}

Expected<ProcessResult> Toolchain::run(Tool T, ArrayRef<std::string> Args,
                                       unsigned Seconds) const {
  Expected<std::string> Program = path(T);
  if (!Program)
    return Program.takeError();
  Command C{{*Program}, "", {}, Seconds};
  llvm::append_range(C.Args, Args);
  return run(std::move(C));
}

static Expected<ProcessResult> checked(StringRef Name,
                                       Expected<ProcessResult> Result) {
  if (Result && !Result->succeeded())
    return llvm::make_error<ToolFailure>(Name, std::move(*Result));
  return Result;
}

Expected<ProcessResult> Toolchain::runChecked(Command C) const {
  std::string Name = llvm::sys::path::filename(C.Args.front()).str();
  return checked(Name, run(std::move(C)));
}

Expected<ProcessResult> Toolchain::runChecked(Tool T,
                                              ArrayRef<std::string> Args,
                                              unsigned Seconds) const {
  return checked(toolName(T), run(T, Args, Seconds));
}

/// Runs \p Program on one file, in a folder of their own. The file's name is
/// fixed and relative, so no temporary path gets into the output.
static Expected<ProcessResult> runOnFile(const Toolchain &Tools, Command C,
                                         const ScratchFolder &Folder,
                                         StringRef Name, StringRef Content) {
  if (Error E = Folder.write(Name, Content).takeError())
    return E;
  C.Args.push_back(Name.str());
  C.Directory = Folder.path();
  return Tools.runChecked(std::move(C));
}

/// ptxas does not notice a full disk. It writes the ELF's two tables last.
static bool isCutShort(StringRef Cubin) {
  llvm::ELF::Elf64_Ehdr Header{};
  if (Cubin.size() < sizeof Header)
    return true;
  std::memcpy(&Header, Cubin.data(), sizeof Header);
  return Header.checkMagic() &&
         Cubin.size() < std::max(Header.e_shoff + uint64_t(Header.e_shnum) *
                                                      Header.e_shentsize,
                                 Header.e_phoff + uint64_t(Header.e_phnum) *
                                                      Header.e_phentsize);
}

Expected<Assembly> Toolchain::assemble(StringRef Ptx,
                                       ArrayRef<std::string> Flags,
                                       unsigned Seconds) const {
  Expected<std::string> Ptxas = path(Tool::Ptxas);
  if (!Ptxas)
    return Ptxas.takeError();
  Command C{{*Ptxas}, "", {}, Seconds};
  for (const std::string &Flag : Flags)
    if (!llvm::is_contained(
            {"-lineinfo", "--generate-line-info", "-v", "--verbose"}, Flag))
      C.Args.push_back(Flag);
  C.Args.insert(C.Args.end(), {"-lineinfo", "-v", "-o", "kernel.cubin"});

  CacheKey Key("assemble");
  if (cache().enabled())
    identify(Tool::Ptxas, Key.addList(C.Args).add(Ptx));
  if (auto Hit = cache().find(Key); Hit && Hit->size() == 2)
    return Assembly{std::move((*Hit)[0]), std::move((*Hit)[1])};

  Expected<ScratchFolder> Folder = ScratchFolder::create();
  if (!Folder)
    return Folder.takeError();
  Expected<ProcessResult> Ran =
      runOnFile(*this, std::move(C), *Folder, "kernel.ptx", Ptx);
  if (!Ran)
    return Ran.takeError();
  Expected<std::string> Cubin = readFile(Folder->path("kernel.cubin"));
  if (!Cubin) {
    llvm::consumeError(Cubin.takeError());
    return failure("'{0}' wrote no cubin; check that it is ptxas", *Ptxas);
  }
  if (isCutShort(*Cubin)) {
    Mishaps Writing;
    Mishaps::noteFailedWrite(make_error_code(std::errc::no_space_on_device));
    return Writing.orFullDisk();
  }
  Assembly Made{std::move(*Cubin), Ran->Out + Ran->Err};
  cache().store(Key, {Made.Cubin, Made.Messages});
  return Made;
}

Expected<std::string> Toolchain::disassemble(StringRef Arch,
                                             StringRef Code) const {
  Expected<std::string> Nvdisasm = path(Tool::Nvdisasm);
  if (!Nvdisasm)
    return Nvdisasm.takeError();
  // A family target ("sm_100f") has the encoding of its first member's "a".
  std::string Target = "SM" + Arch.drop_until(llvm::isDigit).str();
  if (Target.back() == 'f')
    Target.back() = 'a';

  CacheKey Key("disassemble");
  if (cache().enabled())
    identify(Tool::Nvdisasm, Key.add(Target).add(Code));
  if (auto Hit = cache().find(Key); Hit && Hit->size() == 1)
    return std::move(Hit->front());

  Expected<ScratchFolder> Folder = ScratchFolder::create();
  if (!Folder)
    return Folder.takeError();
  Expected<ProcessResult> Ran =
      runOnFile(*this, {{*Nvdisasm, "-b", Target}}, *Folder, "text.bin", Code);
  if (!Ran)
    return Ran.takeError();
  cache().store(Key, {Ran->Out});
  return std::move(Ran->Out);
}
