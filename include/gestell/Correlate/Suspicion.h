// What the ledger suggests trying, to prove the origin of a finding.

#ifndef GESTELL_CORRELATE_SUSPICION_H
#define GESTELL_CORRELATE_SUSPICION_H

#include "gestell/Report/Finding.h"

namespace gestell {

struct Suspicion {};

} // namespace gestell

#endif
