// Tells the user what a recording lacks.

#ifndef GESTELL_TOOLS_RUN_NOTES_H
#define GESTELL_TOOLS_RUN_NOTES_H

#include "Settings.h"

namespace gestell::run {

/// A sentence for each kernel that has variants and was not replayed, or that
/// does not give the same results twice, and for each variant that failed.
std::vector<std::string> notesOn(const Recording &Whole, const Settings &Asked);

} // namespace gestell::run

#endif
