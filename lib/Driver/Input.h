// An input: its bytes, what they are, and how its owner compiles them.

#ifndef GESTELL_LIB_DRIVER_INPUT_H
#define GESTELL_LIB_DRIVER_INPUT_H

#include "gestell/Driver/Driver.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gestell::driver {

/// The most that a text file or a stream may hold.
constexpr uint64_t MaxTextBytes = uint64_t(1) << 30;

constexpr llvm::StringLiteral ByteOrderMark = "\xef\xbb\xbf";
/// What a report calls the standard input.
constexpr llvm::StringLiteral StandardInput = "<stdin>";

enum class Format : uint8_t {
  Cuda,
  Mlir,
  IR,
  Ptx,
  Cubin,
  FatBinary,
  Object,
  Triton,
  Report
};

/// The name that a report gives it.
StringRef formatName(Format F);

struct Input {
  /// What the report calls it.
  std::string Name;
  /// What a tool that runs in Directory must be given.
  std::string Path;
  /// Empty for the current folder.
  std::string Directory;
  Format Form = Format::Cuda;
  std::unique_ptr<llvm::MemoryBuffer> Bytes;
  /// Holds the file at Path, where that is a copy: of a stream, for example.
  std::optional<ScratchFolder> Copy;
  /// The user's file, if the copy is that file less its byte order mark.
  std::string MarkedFile;

  std::vector<std::string> Flags;
  /// How many of the last Flags came after --.
  size_t GivenFlags = 0;
  /// For a file of a build, the compiler that its command names.
  std::string BuildCompiler;
  /// The response files and the database from which Flags came.
  std::vector<std::string> FlagFiles;
  /// Why it cannot be analysed.
  std::string Failure;

  StringRef content() const { return Bytes->getBuffer(); }
  std::string absolute() const { return absolutePath(Path, Directory); }
  bool isFromBuild() const { return !BuildCompiler.empty(); }
};

/// The absolute \p Path, from the current folder if it lies in that.
std::string shownPath(StringRef Path);

/// Reads the file \p Path, or the standard input for "-". A folder gives one
/// input for each Triton kernel in it.
std::vector<Input> openInputs(StringRef Path);

Input inputFromMemory(StringRef Content, StringRef Name);

/// The CUDA files of the compile_commands.json in \p BuildDir, each with its
/// command: those called \p Paths, or else all. Other formats among \p Paths
/// are opened as usual.
Expected<std::vector<Input>> openBuild(StringRef BuildDir,
                                       ArrayRef<std::string> Paths);

/// Whether LLVM's JSON parser, which recurses, can be given \p Text.
bool isShallowJson(StringRef Text);

/// Maps In.Path into In.Bytes, and sets In.Failure if it cannot.
void loadBytes(Input &In);

/// What \p Content is. The suffix of \p Name counts only where it does not say.
Expected<Format> recognize(StringRef Content, StringRef Name);

} // namespace gestell::driver

#endif
