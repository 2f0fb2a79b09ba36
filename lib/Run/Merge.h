// Joins the journals of a program's processes into one recording.

#ifndef GESTELL_RUN_MERGE_H
#define GESTELL_RUN_MERGE_H

#include "Formats.h"

namespace gestell::run {

/// The launches come out in order of their total time, the longest first.
Recording mergeJournals(const std::vector<std::vector<JournalEntry>> &Journals);

} // namespace gestell::run

#endif
