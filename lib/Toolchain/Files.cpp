// Scratch folders, and files that are read or written whole.

#include "gestell/Toolchain/Files.h"
#include "Leftovers.h"
#include "gestell/Toolchain/Mishaps.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <filesystem>
#include <unistd.h>

using namespace gestell;
using llvm::SmallString;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static Error cannotWrite(const Twine &Path, std::error_code Why) {
  return failure("cannot write '{0}': {1}", Path.str(), Why.message());
}

/// A stream that is destroyed with an error pending aborts the program.
static std::error_code writeTo(int Descriptor, bool Close,
                               function_ref<void(raw_ostream &)> Write) {
  llvm::raw_fd_ostream OS(Descriptor, Close);
  OS.SetBufferSize(1 << 16);
  Write(OS);
  if (Close)
    OS.close();
  else
    OS.flush();
  std::error_code Why = OS.error();
  OS.clear_error();
  return Why;
}

static std::error_code writeInPlace(const Twine &Path,
                                    function_ref<void(raw_ostream &)> Write) {
  int Descriptor = -1;
  std::error_code Why = fs::openFileForWrite(Path, Descriptor);
  return Why ? Why : writeTo(Descriptor, /*Close=*/true, Write);
}

static void forget(const std::string &Path) {
  Leftovers &All = Leftovers::get();
  std::scoped_lock Hold(All.Lock);
  All.Paths.erase(Path);
}

std::string ScratchFolder::parent() {
  SmallString<128> Parent;
  path::system_temp_directory(/*erasedOnReboot=*/true, Parent);
  return Parent.str().str();
}

Expected<ScratchFolder> ScratchFolder::create() {
  std::string Root = absolutePath(joinPath(parent(), "gestell-XXXXXX"));
  Leftovers &All = Leftovers::get();
  std::scoped_lock Hold(All.Lock);
  if (!mkdtemp(Root.data())) {
    std::error_code Why = llvm::errnoAsErrorCode();
    Mishaps::noteFailedWrite(Why);
    return failure("cannot make a temporary folder in '{0}': {1}; set TMPDIR "
                   "to a folder that can be written",
                   parent(), Why.message());
  }
  All.Paths.insert(Root);
  return ScratchFolder(std::move(Root));
}

ScratchFolder::~ScratchFolder() {
  if (Root.empty())
    return;
  // LLVM's own function leaves pipes behind.
  std::error_code Ignored;
  std::filesystem::remove_all(Root, Ignored);
  forget(Root);
}

std::string ScratchFolder::path(const Twine &Name) const {
  return joinPath(Root, Name);
}

Expected<std::string> ScratchFolder::write(const Twine &Name,
                                           StringRef Content) const {
  std::string Path = path(Name);
  std::error_code Why =
      writeInPlace(Path, [&](raw_ostream &OS) { OS << Content; });
  if (!Why)
    return Path;
  Mishaps::noteFailedWrite(Why);
  return cannotWrite(Path, Why);
}

Expected<std::string> gestell::readFile(const Twine &Path) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return failure("cannot read '{0}': {1}", Path.str(),
                   Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

Error gestell::writeFileAtomically(const Twine &Path,
                                   function_ref<void(raw_ostream &)> Write) {
  if (Path.str() == "-") {
    std::error_code Why = writeTo(STDOUT_FILENO, /*Close=*/false, Write);
    return Why ? llvm::createStringError(Why, "cannot write the output: " +
                                                  Why.message())
               : Error::success();
  }
  // A rename would replace a device, a pipe or a link instead of writing to it.
  if (fs::exists(Path) && !fs::is_regular_file(Path)) {
    std::error_code Why = writeInPlace(Path, Write);
    return Why ? cannotWrite(Path, Why) : Error::success();
  }
  SmallString<128> Target;
  if (fs::real_path(Path, Target))
    Target = absolutePath(Path.str());

  int Descriptor = -1;
  SmallString<128> Partial;
  {
    Leftovers &All = Leftovers::get();
    std::scoped_lock Hold(All.Lock);
    // Not createUniqueFile, which would rewrite each '%' of the user's path.
    std::error_code Why;
    do {
      fs::createUniquePath(".%%%%%%.tmp", Partial, /*MakeAbsolute=*/false);
      Partial.insert(Partial.begin(), Target.begin(), Target.end());
      Why = fs::openFileForWrite(Partial, Descriptor, fs::CD_CreateNew);
    } while (Why == std::errc::file_exists);
    if (Why)
      return cannotWrite(Path, Why);
    All.Paths.insert(Partial.str().str());
  }
  if (llvm::ErrorOr<fs::perms> Mode = fs::getPermissions(Target))
    (void)fs::setPermissions(Descriptor, *Mode);
  std::error_code Why = writeTo(Descriptor, /*Close=*/true, Write);
  if (!Why)
    Why = fs::rename(Partial, Target);
  if (Why)
    unlink(Partial.c_str());
  forget(Partial.str().str());
  return Why ? cannotWrite(Path, Why) : Error::success();
}

Error gestell::writeFileAtomically(const Twine &Path, StringRef Content) {
  return writeFileAtomically(Path, [&](raw_ostream &OS) { OS << Content; });
}

Error gestell::checkWritable(StringRef Path) {
  std::error_code Why;
  if (fs::is_directory(Path))
    Why = std::make_error_code(std::errc::is_a_directory);
  else if (!fs::exists(Path))
    Why = fs::access(path::parent_path(absolutePath(Path)),
                     fs::AccessMode::Write);
  return Why && Path != "-" ? cannotWrite(Path, Why) : Error::success();
}

Error gestell::createFolder(const Twine &Path) {
  std::error_code Why = fs::create_directories(Path);
  if (!Why && !fs::is_directory(Path))
    Why = std::make_error_code(std::errc::not_a_directory);
  if (Why)
    return failure("cannot make the folder '{0}': {1}", Path.str(),
                   Why.message());
  return Error::success();
}

std::string gestell::joinPath(const Twine &Folder, const Twine &Name) {
  if (path::is_absolute(Name))
    return Name.str();
  SmallString<128> Joined;
  Folder.toVector(Joined);
  path::append(Joined, Name);
  return Joined.str().str();
}

std::string gestell::absolutePath(StringRef Path, StringRef Base) {
  SmallString<128> Whole(joinPath(Base, Path));
  (void)fs::make_absolute(Whole);
  SmallString<128> Plain = Whole;
  path::remove_dots(Plain, /*remove_dot_dot=*/true);
  // After a symbolic link, ".." leads elsewhere than its spelling says.
  SmallString<128> Real;
  if (Whole.str().contains("..") && !fs::equivalent(Whole, Plain) &&
      !fs::real_path(Whole, Real))
    return Real.str().str();
  return Plain.str().str();
}
