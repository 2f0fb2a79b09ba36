// The findings that came, went, grew or shrank between two kernels.

#ifndef GESTELL_LIB_COMPARE_FINDINGCHANGES_H
#define GESTELL_LIB_COMPARE_FINDINGCHANGES_H

#include "LineMap.h"
#include "gestell/Compare/Diff.h"

namespace gestell {

/// Adds to \p D's regressions and improvements. Its verdict and loops are set.
void compareFindings(KernelDiff &D, LineMap &Lines);

/// Whether \p F was a warning before any profile was joined.
inline bool isWarningAtHeart(const Finding &F) {
  return F.isWarning() || (F.Measured && F.Measured->Demoted);
}

/// The change that \p F makes by being on one side only.
inline Change changeFor(const Finding &F) {
  return {spelling(F.What).str(), F.Message, F.Source, std::nullopt,
          std::nullopt,           F.Cause,   &F};
}

} // namespace gestell

#endif
