// Lists, lines and names as a message puts them.

#ifndef GESTELL_WORDING_PHRASES_H
#define GESTELL_WORDING_PHRASES_H

#include "gestell/Report/Finding.h"

namespace gestell {

/// "a, b and c".
std::string listed(ArrayRef<std::string> Words);

/// "line 4" or "lines 4, 7", with the first few in rising order; empty if no
/// line is known.
std::string linesOf(ArrayRef<SourceLine> Places);

/// A function's own name, without its scope or its parameters.
std::string functionName(StringRef Mangled);

/// Whether a function is the body of a lambda.
bool isLambda(StringRef Mangled);

} // namespace gestell

#endif
