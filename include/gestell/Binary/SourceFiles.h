// The text of source files, read on demand. Threads may share one.

#ifndef GESTELL_BINARY_SOURCEFILES_H
#define GESTELL_BINARY_SOURCEFILES_H

#include "gestell/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <memory>
#include <mutex>

namespace gestell {

class SourceFiles {
public:
  /// A larger file is treated as missing.
  static constexpr uint64_t MaxFileBytes = uint64_t(64) << 20;

  /// Files under \p ToolchainRoots are headers of CUDA or of the compiler.
  explicit SourceFiles(std::vector<std::string> ToolchainRoots = {});
  ~SourceFiles();

  /// Gives \p Path this text, whatever the disk holds.
  void setText(StringRef Path, std::string Text);

  /// The whole text, with no BOM and with "\n" ending each line; nothing if
  /// the file cannot be read. It lives as long as this object.
  std::optional<StringRef> text(StringRef Path) const;
  /// The SHA-256 of the bytes that the text came from; empty if there is none.
  std::string sha256(StringRef Path) const;
  /// A line, from 1, without its end; empty if there is none.
  StringRef line(StringRef Path, unsigned Number) const;

  /// Also knows the usual layouts of toolchains, since a binary may come from
  /// another machine.
  bool isToolchainHeader(StringRef Path) const;

  /// Files under \p Folder are someone else's, as after -isystem.
  void addSystemFolder(StringRef Folder);
  bool isSystemHeader(StringRef Path) const;

private:
  struct File;
  const File *open(StringRef Path) const;

  std::vector<std::string> Roots, SystemFolders = {"/usr/include/"};
  mutable std::mutex Lock;
  mutable std::map<std::string, const File *, std::less<>> Files;
  mutable std::vector<std::unique_ptr<File>> Owned;
  /// It is asked of each frame of each instruction.
  mutable llvm::StringMap<bool> InToolchain;
};

} // namespace gestell

#endif
