// Splits C++ into tokens, and follows #include and #define.

#include "SourceTokens.h"
#include "../CudaFlags.h"
#include "llvm/ADT/StringExtras.h"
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

static bool isWordCharacter(char C) { return llvm::isAlnum(C) || C == '_'; }

bool driver::isIdentifier(StringRef Token) {
  return !Token.empty() && isWordCharacter(Token[0]) &&
         !llvm::isDigit(Token[0]);
}

int driver::nestingOf(StringRef Token) {
  if (Token.size() != 1)
    return 0;
  return StringRef("([{").contains(Token) - StringRef(")]}").contains(Token);
}

static void skipBlanks(StringRef &Text) {
  while (true) {
    Text = Text.ltrim(" \t\r\f\v");
    if (Text.consume_front("/*"))
      Text = Text.split("*/").second;
    else if (Text.starts_with("//"))
      Text = Text.substr(Text.find('\n'));
    else if (!Text.consume_front("\\\n") && !Text.consume_front("\\\r\n"))
      return;
  }
}

static size_t tokenLength(StringRef Text) {
  if (Text.starts_with("R\"")) {
    StringRef Fence = Text.drop_front(2).take_front(17).split('(').first;
    size_t End = Text.find((")" + Fence + "\"").str());
    return End == StringRef::npos ? Text.size() : End + Fence.size() + 2;
  }
  char First = Text.front();
  if (isWordCharacter(First))
    return Text.find_if_not([&](char C) {
      return isWordCharacter(C) ||
             (llvm::isDigit(First) && (C == '.' || C == '\''));
    });
  if (First == '"' || First == '\'') {
    size_t End = 1;
    while (End < Text.size() && Text[End] != First && Text[End] != '\n')
      End += Text[End] == '\\' ? 2 : 1;
    return End + (End < Text.size() && Text[End] == First);
  }
  if (Text.starts_with("<<=") || Text.starts_with(">>="))
    return 3;
  StringRef Two = Text.take_front(2);
  if (Two.size() == 2 &&
      (Two == "->" ||
       (Two[1] == First && StringRef("<>+-&|:").contains(First)) ||
       (Two[1] == '=' && StringRef("=!<>+-*/%&|^").contains(First))))
    return 2;
  return 1;
}

static Tokens takeLine(StringRef &Text) {
  Tokens Line;
  for (skipBlanks(Text); !Text.empty() && !Text.consume_front("\n");
       skipBlanks(Text)) {
    Line.push_back(Text.take_front(tokenLength(Text)));
    Text = Text.drop_front(Line.back().size());
  }
  return Line;
}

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
  Partner.assign(Code.size(), NoIndex);
  std::vector<unsigned> Open;
  for (unsigned Index = 0; Index != Code.size(); ++Index) {
    int Nesting = nestingOf(Code[Index]);
    if (Nesting > 0) {
      Open.push_back(Index);
    } else if (Nesting < 0 && !Open.empty()) {
      Partner[Index] = Open.back();
      Partner[Open.back()] = Index;
      Open.pop_back();
    }
  }
}
