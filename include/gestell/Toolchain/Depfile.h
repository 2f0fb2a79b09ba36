// Dependency files in Make's syntax, as compilers write them and Ninja reads
// them.

#ifndef GESTELL_TOOLCHAIN_DEPFILE_H
#define GESTELL_TOOLCHAIN_DEPFILE_H

#include "gestell/LLVM.h"

namespace gestell {

/// The prerequisites of the first rule in \p Text.
std::vector<std::string> parseDepfile(StringRef Text);

void writeDepfile(StringRef Target, ArrayRef<std::string> Prerequisites,
                  raw_ostream &OS);

} // namespace gestell

#endif
