// Scratch folders, and files that are read or written whole.

#ifndef GESTELL_TOOLCHAIN_FILES_H
#define GESTELL_TOOLCHAIN_FILES_H

#include "gestell/LLVM.h"

namespace gestell {

/// A private temporary folder, removed with its contents when this object goes
/// or the program is interrupted.
class ScratchFolder {
public:
  static Expected<ScratchFolder> create();
  /// Where they are made.
  static std::string parent();

  ScratchFolder(ScratchFolder &&Other) noexcept { Root.swap(Other.Root); }
  ScratchFolder &operator=(ScratchFolder &&Other) noexcept {
    Root.swap(Other.Root);
    return *this;
  }
  ~ScratchFolder();

  const std::string &path() const { return Root; }
  std::string path(const Twine &Name) const;
  /// Writes the file \p Name in the folder, and gives its path.
  Expected<std::string> write(const Twine &Name, StringRef Content) const;

private:
  explicit ScratchFolder(std::string Root) : Root(std::move(Root)) {}

  std::string Root;
};

Expected<std::string> readFile(const Twine &Path);

/// Gives \p Path its whole new content, or leaves it as it was. "-" is the
/// standard output.
Error writeFileAtomically(const Twine &Path,
                          function_ref<void(raw_ostream &)> Write);
Error writeFileAtomically(const Twine &Path, StringRef Content);

/// Fails if \p Path plainly cannot be written: worth knowing before long work.
Error checkWritable(StringRef Path);

/// Creates \p Path and its parents, unless they exist.
Error createFolder(const Twine &Path);

/// \p Name in \p Folder; just \p Name if that is absolute.
std::string joinPath(const Twine &Folder, const Twine &Name);

/// \p Path from the root, with no "." or "..". A relative one starts at \p
/// Base, or else at the current folder.
std::string absolutePath(StringRef Path, StringRef Base = "");

} // namespace gestell

#endif
