// What every view may assume of a report that was read from a file.

#ifndef GESTELL_LIB_REPORT_VALIDATE_H
#define GESTELL_LIB_REPORT_VALIDATE_H

#include "gestell/Report/Report.h"

namespace gestell {

/// The first index that is out of range, chain that does not end, or list that
/// is out of order.
std::optional<std::string> findFault(const Report &R);

} // namespace gestell

#endif
