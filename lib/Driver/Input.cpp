// Opens inputs: files, streams and folders.

#include "Input.h"
#include "Triton.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;

std::string driver::shownPath(StringRef Path) {
  Path.consume_front(absolutePath(".") + "/");
  return Path.str();
}

void driver::loadBytes(Input &In) {
  auto File = llvm::MemoryBuffer::getFile(In.absolute(), /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (File)
    In.Bytes = std::move(*File);
  else
    In.Failure =
        text("cannot read the file: {0}; {1}", File.getError().message(),
             File.getError() == std::errc::not_enough_memory
                 ? "raise the limit on memory"
                 : "check its path");
}

/// Gives the tools a file that holds \p Content in place of the user's.
static Error useCopy(Input &In, StringRef Content) {
  In.Bytes = llvm::MemoryBuffer::getMemBufferCopy(Content);
  if (Error E = ScratchFolder::create().moveInto(In.Copy))
    return E;
  return In.Copy->write("input", In.content()).moveInto(In.Path);
}

static Error classify(Input &In, bool OnDisk) {
  if (Error E = recognize(In.content(), In.Name).moveInto(In.Form))
    return E;
  StringRef Content = In.content();
  // Of the tools, only the CUDA compilers skip a byte order mark.
  if (In.Form == Format::Report && OnDisk)
    return Error::success();
  bool HasMark =
      In.Form != Format::Cuda && Content.consume_front(ByteOrderMark);
  if (HasMark && OnDisk)
    In.MarkedFile = In.Path;
  return HasMark || !OnDisk ? useCopy(In, Content) : Error::success();
}

static void settle(Input &In, Error E) {
  if (E)
    In.Failure = toString(std::move(E));
}

Input driver::inputFromMemory(StringRef Content, StringRef Name) {
  Input In;
  In.Name = Name;
  In.Bytes = llvm::MemoryBuffer::getMemBuffer(Content, Name,
                                              /*RequiresNullTerminator=*/false);
  settle(In, classify(In, /*OnDisk=*/false));
  return In;
}

/// MemoryBuffer would read an endless stream until memory ran out.
static Expected<std::string> readStream(StringRef Path) {
  fs::file_t File = fs::getStdinHandle();
  if (Path != "-")
    if (Error E = fs::openNativeFileForRead(Path).moveInto(File))
      return E;
  std::string Content;
  std::vector<char> Buffer(1 << 16);
  size_t Size = 0;
  Error Problem = fs::readNativeFile(File, Buffer).moveInto(Size);
  while (!Problem && Size && Content.size() <= MaxTextBytes) {
    Content.append(Buffer.data(), Size);
    Problem = fs::readNativeFile(File, Buffer).moveInto(Size);
  }
  if (Path != "-")
    (void)fs::closeFile(File);
  if (Problem)
    return Problem;
  if (Content.size() > MaxTextBytes)
    return failure(
        "the stream is longer than the limit of {0} MiB; give a file",
        MaxTextBytes >> 20);
  return Content;
}

static Input openStream(StringRef Path) {
  Input In;
  In.Name = Path == "-" ? StringRef(StandardInput) : Path;
  Expected<std::string> Content = readStream(Path);
  if (Content)
    return inputFromMemory(*Content, In.Name);
  settle(In, Content.takeError());
  return In;
}

static Input openFile(StringRef Path, std::optional<Format> Known = {}) {
  Input In;
  In.Name = llvm::sys::path::remove_leading_dotslash(Path);
  // A compiler would take these for an option and a response file.
  In.Path =
      (Path.starts_with("-") || Path.starts_with("@") ? "./" : "") + Path.str();
  loadBytes(In);
  if (Known)
    In.Form = *Known;
  else if (In.Bytes)
    settle(In, classify(In, /*OnDisk=*/true));
  return In;
}

static Input notAnInput(StringRef Folder) {
  Input In;
  In.Name = Folder;
  In.Failure = fs::exists(joinPath(Folder, "compile_commands.json"))
                   ? "this is a build folder; give it to -p"
                   : "this is a folder with no Triton kernel (a .cubin beside "
                     "its .json); name the files to analyse";
  return In;
}

std::vector<Input> driver::openInputs(StringRef Path) {
  std::vector<Input> Inputs;
  for (const std::string &Cubin : findTritonCubins(Path))
    Inputs.push_back(openFile(Cubin, Format::Triton));
  if (!Inputs.empty())
    return Inputs;
  if (Path != "-" && fs::is_directory(Path))
    Inputs.push_back(notAnInput(Path));
  else if (Path == "-" || (fs::exists(Path) && !fs::is_regular_file(Path)))
    Inputs.push_back(openStream(Path));
  else
    Inputs.push_back(openFile(Path));
  return Inputs;
}
