// Verified fixes: edits of the source that were compiled and seen to work.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_FIXES_H
#define GESTELL_LIB_EXPERIMENT_FIXES_FIXES_H

#include "../Inquiry.h"

namespace gestell {

/// Compiles up to two remedies for each finding, one after the other and as far
/// as its kernel's budget goes, and records the first that cures it.
void verifyFixes(ArrayRef<Inquiry *> Settled, const Replayer &Runs);

} // namespace gestell

#endif
