// What the source says that the author asked for by name.

#include "SourceText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace gestell {

namespace {

constexpr unsigned MaxLinesToDeclaration = 120;

StringRef withoutComment(StringRef Line) { return Line.split("//").first; }

bool isWordChar(char C) { return llvm::isAlnum(C) || C == '_'; }

/// The names that follow \p Type, or a comma after it, on one line.
SmallVector<StringRef, 4> namesDeclared(StringRef Line, StringRef Type) {
  SmallVector<StringRef, 4> Names;
  SmallVector<StringRef, 16> Words = wordsOf(Line);
  bool InDeclaration = false;
  for (size_t At = 1; At < Words.size(); ++At) {
    StringRef Gap = Line.slice(Words[At - 1].end() - Line.begin(),
                               Words[At].begin() - Line.begin())
                        .trim(" \t&");
    // After a comma, a word that another follows is the next parameter's type.
    bool IsType = At + 1 < Words.size() &&
                  Line.slice(Words[At].end() - Line.begin(),
                             Words[At + 1].begin() - Line.begin())
                      .trim(" \t&*")
                      .empty();
    if (Words[At - 1] == Type && Gap.empty())
      InDeclaration = true;
    else if (Gap.contains(';') || IsType)
      InDeclaration = false;
    else if (!Gap.ends_with(","))
      continue;
    if (InDeclaration && !llvm::isDigit(Words[At].front()))
      Names.push_back(Words[At]);
  }
  return Names;
}

/// Lines are read from the last up. \p Closed counts the blocks that end below.
std::string withoutClosedBlocks(StringRef Line, unsigned &Closed) {
  std::string Rest = Line.str();
  for (char &C : llvm::reverse(Rest)) {
    Closed += C == '}';
    if (!Closed)
      continue;
    Closed -= C == '{';
    C = ' ';
  }
  return Rest;
}

} // namespace

StringRef codeOf(const KernelFacts &Facts, unsigned Index) {
  const Frame *Source = Facts.sourceOf(Index);
  if (!Source || llvm::is_contained({".ll", ".mlir", ".ptx"},
                                    llvm::sys::path::extension(Source->File)))
    return {};
  return withoutComment(Facts.sourceText(Index));
}

SmallVector<StringRef, 16> wordsOf(StringRef Code) {
  SmallVector<StringRef, 16> Words;
  for (size_t At = 0; At < Code.size();) {
    if (Code.substr(At).starts_with("/*")) {
      At = std::min(Code.find("*/", At + 2), Code.size());
      continue;
    }
    bool Number =
        llvm::isDigit(Code[At]) || (Code[At] == '.' && At + 1 < Code.size() &&
                                    llvm::isDigit(Code[At + 1]));
    size_t End = At;
    while (End < Code.size() &&
           (isWordChar(Code[End]) ||
            (Number &&
             (Code[End] == '.' || (Code[End] == '-' && Code[End - 1] == 'e')))))
      ++End;
    if (End > At)
      Words.push_back(Code.slice(At, End));
    At = std::max(End, At + 1);
  }
  return Words;
}

bool usesVariableOfType(const KernelFacts &Facts, unsigned Index,
                        StringRef Type) {
  SmallVector<StringRef, 16> Used = wordsOf(codeOf(Facts, Index));
  if (Used.empty() || !Facts.sources())
    return false;
  const Frame &Source = *Facts.sourceOf(Index);
  unsigned Closed = 0;
  for (unsigned Back = 1; Back < Source.Line && Back <= MaxLinesToDeclaration;
       ++Back) {
    StringRef Line =
        withoutComment(Facts.sources()->line(Source.File, Source.Line - Back));
    // The end of the function before this one.
    if (Line.starts_with("}"))
      break;
    bool FileConstant = !Line.starts_with(" ") && !Line.starts_with("\t") &&
                        Line.contains("const") && !Line.contains('(');
    std::string InScope = withoutClosedBlocks(Line, Closed);
    if (!FileConstant)
      for (StringRef Name : namesDeclared(InScope, Type))
        if (is_contained(Used, Name))
          return true;
    if (Line.contains("__global__"))
      break;
  }
  return false;
}

bool asksToUnroll(const KernelFacts &Facts, unsigned LoopIndex) {
  const Frame *Source = Facts.loopFacts(LoopIndex).Source;
  if (!Source || !Facts.sources())
    return false;
  SmallVector<StringRef, 16> Words =
      wordsOf(Facts.sources()->line(Source->File, Source->Line - 1));
  return is_contained(Words, "pragma") && is_contained(Words, "unroll") &&
         Words.back() != "1";
}

bool comesFrom(const Instruction &I, StringRef Part) {
  return StringRef(I.LibraryFunction).contains(Part) ||
         llvm::any_of(I.frames(), [&](const Frame &F) {
           return F.InToolchain && StringRef(F.Function).contains(Part);
         });
}

StringRef libraryName(const Instruction &I) {
  StringRef Name = I.LibraryFunction;
  Name.consume_front("__nv_");
  return Name;
}

} // namespace gestell
