// Splits PTX into tokens, and notes Gestell's comments on the way.

#ifndef GESTELL_LIB_BINARY_PTXLEXER_H
#define GESTELL_LIB_BINARY_PTXLEXER_H

#include "gestell/LLVM.h"

namespace gestell {

/// A word ("ld.global.f32", "%r1", ".reg"), a string or one other character.
struct PtxToken {
  StringRef Text; ///< Empty at the end of the input.
  unsigned Line = 0;
  /// The node that the last `// gestell` comment before it names.
  std::optional<uint32_t> Node;

  bool is(StringRef Other) const { return Text == Other; }
  explicit operator bool() const { return !Text.empty(); }
};

class PtxLexer {
public:
  explicit PtxLexer(StringRef Text) : Rest(Text) {
    Rest.consume_front("\xef\xbb\xbf");
    advance();
  }

  const PtxToken &peek() const { return Current; }
  PtxToken take() {
    PtxToken Taken = Current;
    advance();
    return Taken;
  }
  bool consume(StringRef Text) { return Current.is(Text) && take(); }

private:
  void skipSpace();
  void readComment(StringRef Comment);
  void advance();

  StringRef Rest;
  unsigned Line = 1;
  PtxToken Current;
  std::optional<uint32_t> StandingNode;
};

} // namespace gestell

#endif
