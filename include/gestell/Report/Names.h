// The names by which people know a kernel, or a kind of finding.

#ifndef GESTELL_REPORT_NAMES_H
#define GESTELL_REPORT_NAMES_H

#include "gestell/Report/Kernel.h"

namespace gestell {

/// With scope and template arguments, without parameters: "ns::scale<float>".
std::string qualifiedName(const KernelReport &K);

/// Without scope or template arguments: "scale".
std::string baseName(const KernelReport &K);

/// The demangled name without the hashes that compilers put in the names of
/// internal symbols, which change with a file's path or text.
std::string stableName(const KernelReport &K);

/// \p Name without such hashes.
std::string withoutHashes(StringRef Name);

/// "; did you mean licm?", or nothing if none of \p Known is near \p Given.
std::string suggestion(StringRef Given, ArrayRef<StringRef> Known);

/// The kind called \p Name, or an error that lists the kinds.
Expected<Kind> parseKind(StringRef Name);

} // namespace gestell

#endif
