// Weighs findings by what was measured.

#ifndef GESTELL_LIB_PROFILE_RANK_H
#define GESTELL_LIB_PROFILE_RANK_H

#include "Blame.h"

namespace gestell::profile {

/// Measures each finding of \p K, makes a note of each warning that the profile
/// refutes, and sorts them. \p Code says which counts were collected.
void rankFindings(KernelReport &K, const ProfiledCode &Code);

} // namespace gestell::profile

#endif
