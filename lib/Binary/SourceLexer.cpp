// Splits C++ into tokens.

#include "gestell/Binary/SourceLexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;

static bool isIdentifierCharacter(char C) {
  return llvm::isAlnum(C) || C == '_';
}

bool gestell::isIdentifier(StringRef Token) {
  return !Token.empty() && isIdentifierCharacter(Token[0]) &&
         !llvm::isDigit(Token[0]);
}

int gestell::nestingOf(StringRef Token) {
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
  if (isIdentifierCharacter(First))
    return Text.find_if_not([&](char C) {
      return isIdentifierCharacter(C) ||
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

Tokens gestell::takeLine(StringRef &Text) {
  Tokens Line;
  for (skipBlanks(Text); !Text.empty() && !Text.consume_front("\n");
       skipBlanks(Text)) {
    Line.push_back(Text.take_front(tokenLength(Text)));
    Text = Text.drop_front(Line.back().size());
  }
  return Line;
}

std::vector<unsigned> gestell::matchBrackets(ArrayRef<StringRef> Code) {
  std::vector<unsigned> Partner(Code.size(), NoIndex), Open;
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
  return Partner;
}
