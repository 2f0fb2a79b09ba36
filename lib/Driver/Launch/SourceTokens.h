// CUDA source as tokens, with its own headers and its macros. No #if is
// evaluated, so the tokens of every branch are there.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_SOURCETOKENS_H
#define GESTELL_LIB_DRIVER_LAUNCH_SOURCETOKENS_H

#include "../Input.h"
#include "gestell/Binary/SourceLexer.h"
#include "llvm/ADT/StringMap.h"
#include <deque>

namespace gestell::driver {

struct SourceTokens {
  /// Reads \p In and the headers that it includes in quotes.
  explicit SourceTokens(const Input &In);
  SourceTokens() = default;

  Tokens Code;
  /// For a bracket in Code, the index of the other one; else NoIndex.
  std::vector<unsigned> Partner;
  /// A macro's body; none if it has parameters or several definitions.
  llvm::StringMap<std::optional<Tokens>> Macros;
  /// The bodies of all macros, one after another.
  Tokens InMacros;
  std::deque<std::string> Texts;

  /// Empty outside Code.
  StringRef at(size_t Index) const {
    return Index < Code.size() ? Code[Index] : StringRef();
  }
};

/// How many lists of template arguments \p Token opens; negative if it closes
/// some.
inline int angleNesting(StringRef Token) {
  return Token == "<" ? 1 : Token == ">" ? -1 : Token == ">>" ? -2 : 0;
}

} // namespace gestell::driver

#endif
