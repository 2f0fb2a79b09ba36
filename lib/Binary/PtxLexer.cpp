// Splits PTX into tokens, and notes Gestell's comments on the way.

#include "PtxLexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;

static bool isWordCharacter(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '.' || C == '%' || C == '$';
}

void PtxLexer::readComment(StringRef Comment) {
  constexpr llvm::StringLiteral Mark = "// gestell ";
  if (!Comment.consume_front(Mark))
    return;
  StandingNode.reset();
  if (uint32_t Node = 0; !Comment.consumeInteger(10, Node))
    StandingNode = Node;
}

void PtxLexer::skipSpace() {
  while (!Rest.empty()) {
    size_t Length = 1;
    if (Rest.front() == '\n') {
      ++Line;
    } else if (Rest.starts_with("//")) {
      Length = Rest.find('\n');
      readComment(Rest.take_front(Length));
    } else if (Rest.starts_with("/*")) {
      Length = std::min(Rest.find("*/", 2), Rest.size()) + 2;
      Line += Rest.take_front(Length).count('\n');
    } else if (!llvm::isSpace(Rest.front()) && Rest.front() != '\0') {
      return;
    }
    Rest = Rest.substr(Length);
  }
}

void PtxLexer::advance() {
  skipSpace();
  size_t Length = 0;
  if (Rest.starts_with("\"")) {
    for (Length = 1;
         Length < Rest.size() && Rest[Length] != '"' && Rest[Length] != '\n';)
      Length += Rest[Length] == '\\' ? 2 : 1;
    Length += Length < Rest.size() && Rest[Length] == '"';
  } else {
    // "::" joins the parts of "shared::cta".
    while (Length < Rest.size()) {
      if (isWordCharacter(Rest[Length]))
        ++Length;
      else if (Length && Rest.substr(Length).starts_with("::"))
        Length += 2;
      else
        break;
    }
  }
  Current = {Rest.take_front(std::max<size_t>(Length, 1)), Line, StandingNode};
  Rest = Rest.substr(Current.Text.size());
  // The compiler's own labels and the end of a function end a standing node;
  // a label inside inline PTX does not.
  if ((Current.Text.starts_with("$L__BB") && Rest.starts_with(":")) ||
      Current.is(".entry") || Current.is(".func"))
    StandingNode.reset();
}
