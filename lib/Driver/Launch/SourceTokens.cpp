// Reads a file's tokens, and follows #include and #define.

#include "SourceTokens.h"
#include "../CudaFlags.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;

namespace {

class TokenReader {
public:
  TokenReader(const Input &In, SourceTokens &Into);
  void read(StringRef Text, StringRef Path, unsigned Depth);

private:
  void directive(ArrayRef<StringRef> Line, StringRef Path, unsigned Depth);
  void include(StringRef Name, StringRef From, unsigned Depth);

  SourceTokens &Into;
  Words Folders;
  llvm::StringSet<> Included, FromFlags;
};

} // namespace

TokenReader::TokenReader(const Input &In, SourceTokens &Into) : Into(Into) {
  for (const std::string &Folder : includeFolders(In.Flags))
    Folders.push_back(absolutePath(Folder, In.Directory));
  for (std::string &Definition : valuesOf(In.Flags, "-D")) {
    auto [Name, Body] =
        StringRef(Into.Texts.emplace_back(std::move(Definition))).split('=');
    Into.Macros[Name] = takeLine(Body);
    FromFlags.insert(Name);
  }
}

void TokenReader::include(StringRef Name, StringRef From, unsigned Depth) {
  constexpr unsigned MaxDepth = 32;
  constexpr size_t MaxTokens = 1 << 21;
  if (Depth == MaxDepth || Into.Code.size() > MaxTokens)
    return;
  Words Places = {llvm::sys::path::parent_path(From).str()};
  llvm::append_range(Places, Folders);
  for (const std::string &Folder : Places) {
    std::string Path = absolutePath(Name, Folder);
    if (!llvm::sys::fs::is_regular_file(Path))
      continue;
    if (Included.insert(Path).second)
      if (auto Text = llvm::expectedToOptional(readFile(Path)))
        read(Into.Texts.emplace_back(std::move(*Text)), Path, Depth + 1);
    return;
  }
}

void TokenReader::directive(ArrayRef<StringRef> Line, StringRef Path,
                            unsigned Depth) {
  if (Line[1] == "include" && Line[2].starts_with("\""))
    return include(Line[2].trim('"'), Path, Depth);
  if (Line[1] != "define")
    return;
  StringRef Name = Line[2];
  ArrayRef<StringRef> Rest = Line.drop_front(3);
  llvm::append_range(Into.InMacros, Rest);
  // The source's definition is then a default, under #ifndef.
  if (FromFlags.contains(Name))
    return;
  std::optional<Tokens> Body;
  if (Rest.empty() || Rest.front().begin() != Name.end())
    Body = Rest.vec();
  if (auto [Known, IsNew] = Into.Macros.try_emplace(Name, Body);
      !IsNew && Known->second != Body)
    Known->second.reset();
}

void TokenReader::read(StringRef Text, StringRef Path, unsigned Depth) {
  Text.consume_front(ByteOrderMark);
  while (!Text.empty()) {
    Tokens Line = takeLine(Text);
    if (Line.empty() || Line.front() != "#")
      llvm::append_range(Into.Code, Line);
    else if (Line.size() > 2)
      directive(Line, Path, Depth);
  }
}

SourceTokens::SourceTokens(const Input &In) {
  TokenReader(In, *this).read(In.content(), In.absolute(), 0);
  Partner = matchBrackets(Code);
}
