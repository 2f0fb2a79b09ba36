// What every view may assume of a kernel that was read from a file.

#ifndef GESTELL_LIB_REPORT_VALIDATE_H
#define GESTELL_LIB_REPORT_VALIDATE_H

#include "gestell/Report/Report.h"

namespace gestell {

/// What is wrong with \p K, as in "has no name"; empty if nothing is.
StringRef findFault(const KernelReport &K);

} // namespace gestell

#endif
