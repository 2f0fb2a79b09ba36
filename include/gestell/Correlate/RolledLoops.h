// The loops that LLVM left as loops, and why it unrolled them no further.

#ifndef GESTELL_CORRELATE_ROLLEDLOOPS_H
#define GESTELL_CORRELATE_ROLLEDLOOPS_H

#include "gestell/Correlate/Variant.h"
#include "gestell/Provenance/Ledger.h"

namespace gestell {

class KernelFacts;

struct RolledLoop {
  /// Its statement, which may be in a header of the toolchain.
  SourceLine Place;
  /// Of its body in one trip; 0 for several, if their number is not known.
  unsigned Copies = 1;
  /// One of those whose names start with Unroll.
  Reason Why = Reason::UnrollDeclined;
  /// The size that all copies together may have.
  int64_t Threshold = 0;

  /// "loop-unroll left the loop at line 6 rolled: its trip count needs a
  /// division".
  Message reason() const;
  Override unrollBy(unsigned Count) const {
    return {&change::UnrollBy, "", Count, Place};
  }
};

/// Those of a kernel and of the functions that it calls, each place once.
std::vector<RolledLoop> rolledLoopsOf(const KernelFacts &Facts,
                                      const Ledger &Log);

/// The one behind a loop of the SASS.
std::optional<RolledLoop> rolledLoopOf(const KernelFacts &Facts,
                                       const Ledger &Log, unsigned LoopIndex);

} // namespace gestell

#endif
