// Edits of a source file: whether they go together, and what they make of it.

#ifndef GESTELL_REPORT_EDITS_H
#define GESTELL_REPORT_EDITS_H

#include "gestell/Report/Finding.h"

namespace gestell {

bool operator==(const SourceEdit &A, const SourceEdit &B);

/// Whether one would change or split the text that the other replaces.
bool overlap(const SourceEdit &A, const SourceEdit &B);

/// Adds the edits of one fix to those of others, unless some of them clash. An
/// edit that is there already is not repeated.
bool mergeEdits(std::vector<SourceEdit> &Into, ArrayRef<SourceEdit> More);

/// \p Bytes of one file with \p Edits made. Any byte order mark stays, and the
/// lines that an edit adds end as those around them do.
Expected<std::string> applyEdits(StringRef Bytes, ArrayRef<SourceEdit> Edits);

} // namespace gestell

#endif
