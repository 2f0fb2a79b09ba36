// Splits C++ into tokens, with no preprocessing. Each token is a part of the
// text, so it also tells its place.

#ifndef GESTELL_BINARY_SOURCELEXER_H
#define GESTELL_BINARY_SOURCELEXER_H

#include "gestell/LLVM.h"

namespace gestell {

using Tokens = std::vector<StringRef>;

/// Takes the next line from \p Text, with those that a comment or a backslash
/// joins to it.
Tokens takeLine(StringRef &Text);

bool isIdentifier(StringRef Token);

/// 1 for an opening bracket, -1 for a closing one, else 0.
int nestingOf(StringRef Token);

/// For each bracket in \p Code, the index of the other one; else NoIndex.
std::vector<unsigned> matchBrackets(ArrayRef<StringRef> Code);

} // namespace gestell

#endif
