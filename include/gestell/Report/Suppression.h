// Comments that silence a finding: `// gestell-ignore: KIND[,KIND]`, at the end
// of the finding's line or alone on the line before it.

#ifndef GESTELL_REPORT_SUPPRESSION_H
#define GESTELL_REPORT_SUPPRESSION_H

#include "gestell/Report/Report.h"

namespace gestell {

/// Moves each finding that a comment in \p R's sources names to its kernel's
/// Silenced list. A comment that names no kind gets a remark. Applying this
/// twice changes nothing.
void applySuppressions(Report &R);

} // namespace gestell

#endif
