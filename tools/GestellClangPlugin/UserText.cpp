// Ranges come from the calls that clang's own replacements use, so an edit of
// one lands where a fix-it would.

#include "UserText.h"
#include "clang/Lex/MacroArgs.h"

using namespace gestell;
using namespace gestell::syntax;
using namespace clang;

bool UserText::isUsers(SourceLocation Place) const {
  return Place.isValid() && !Sources.isInSystemHeader(Place);
}

unsigned UserText::numberOf(FileID File) {
  auto [Known, IsNew] = Numbers.try_emplace(File, NoIndex);
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  // With #line, the code's places are in another file, from which this one was
  // made.
  if (!IsNew || !Entry || !isUsers(Sources.getLocForStartOfFile(File)) ||
      Sources.getSLocEntry(File).getFile().hasLineDirectives())
    return Known->second;
  SmallString<128> Path = Entry->getName();
  Sources.getFileManager().makeAbsolutePath(Path);
  Known->second = llvm::find(Unit.Files, Path.str()) - Unit.Files.begin();
  if (Known->second == Unit.Files.size())
    Unit.Files.emplace_back(Path);
  return Known->second;
}

Range::Position UserText::positionOf(FileID File, unsigned Offset) const {
  constexpr StringRef ByteOrderMark = "\xef\xbb\xbf";
  unsigned Line = Sources.getLineNumber(File, Offset);
  unsigned Column = Sources.getColumnNumber(File, Offset);
  if (Line == 1 && Sources.getBufferData(File).starts_with(ByteOrderMark))
    Column -= ByteOrderMark.size();
  return {Line, Column};
}

Range UserText::rangeOf(CharSourceRange Characters) {
  if (Characters.isInvalid())
    return {};
  auto [File, Begin] = Sources.getDecomposedLoc(Characters.getBegin());
  auto [Other, End] = Sources.getDecomposedLoc(Characters.getEnd());
  if (File != Other || End < Begin || numberOf(File) == NoIndex)
    return {};
  return {numberOf(File), positionOf(File, Begin), positionOf(File, End)};
}

Range UserText::extentOf(SourceRange Tokens) {
  if (Tokens.isInvalid())
    return {};
  return rangeOf(Lexer::getAsCharRange(Sources.getExpansionRange(Tokens),
                                       Sources, Language));
}

Range UserText::textOf(SourceRange Tokens) {
  return rangeOf(Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Tokens), Sources, Language));
}

Range UserText::startOf(SourceLocation Place) {
  if (Place.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(Place, Sources, Language, &Place))
    return {};
  return rangeOf(CharSourceRange::getCharRange(Place, Place));
}

StringRef UserText::spell(SourceRange Tokens) const {
  return Lexer::getSourceText(CharSourceRange::getTokenRange(Tokens), Sources,
                              Language);
}

void UserText::SourceRangeSkipped(SourceRange Text, SourceLocation) {
  if (isUsers(Text.getBegin()))
    Skipped.push_back(Text);
}

void UserText::noteTest(const Token &Name) {
  if (Name.getIdentifierInfo()->isStr("__CUDA_ARCH__") &&
      isUsers(Name.getLocation()))
    ArchTests.push_back(Sources.getExpansionLoc(Name.getLocation()));
}

void UserText::MacroExpands(const Token &Name, const MacroDefinition &,
                            SourceRange, const MacroArgs *Arguments) {
  noteTest(Name);
  if (!Arguments || !Name.getIdentifierInfo()->isStr("__maxnreg__"))
    return;
  const Token *First = Arguments->getUnexpArgument(0);
  if (unsigned Length = MacroArgs::getArgLength(First))
    RegisterCaps.emplace_back(First->getLocation(),
                              First[Length - 1].getLocation());
}
