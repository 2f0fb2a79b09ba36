// Decides which parts of a profile were measured on which kernel of a report.

#ifndef GESTELL_LIB_PROFILE_MATCH_H
#define GESTELL_LIB_PROFILE_MATCH_H

#include "gestell/Profile/Profile.h"

namespace gestell::profile {

struct Match {
  /// Row I of each is the kernel's instruction I.
  std::vector<const ProfiledCode *> Code;
  std::vector<const ProfiledLaunch *> Launches;
  /// The source pages that have its name, but other code at another address.
  unsigned OtherBuilds = 0;

  bool empty() const { return Code.empty() && Launches.empty(); }
};

/// One match for each kernel of \p R. It fails if the profile names a kernel
/// that it did not measure in this form, or names none at all.
Expected<std::vector<Match>> matchKernels(const Profile &P, const Report &R);

} // namespace gestell::profile

#endif
