// Users' text on a terminal.

#ifndef GESTELL_REPORT_PRINTABLE_H
#define GESTELL_REPORT_PRINTABLE_H

#include "gestell/LLVM.h"

namespace gestell {

bool isPlainAscii(StringRef Text);

/// \p Text as valid UTF-8, with tabs as spaces, and with control characters and
/// those that reorder text shown as "<U+001B>".
std::string printable(StringRef Text);

/// The same, but line breaks stay.
std::string printableLines(StringRef Text);

} // namespace gestell

#endif
