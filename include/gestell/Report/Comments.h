// Finds the comments in which a file speaks to Gestell.

#ifndef GESTELL_REPORT_COMMENTS_H
#define GESTELL_REPORT_COMMENTS_H

#include "gestell/LLVM.h"

namespace gestell {

struct Directive {
  unsigned Line = 0;
  /// What follows the keyword, up to the end of the comment or a further `//`.
  StringRef Rest;
  /// No code comes before the comment on its line.
  bool Alone = false;
};

/// The comments of \p Text, after `//`, `;` or `/*`, that open with \p Keyword.
std::vector<Directive> findDirectives(StringRef Text, StringRef Keyword);

} // namespace gestell

#endif
