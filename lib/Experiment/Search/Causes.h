// Says whose decision a faster variant overrides, and why it was made.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_CAUSES_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_CAUSES_H

#include "Gains.h"

namespace gestell::search {

/// \p Traced is what the
/// ledger says of the instructions that lose the time, which lie on \p Lines.
Attribution causeOf(const Trials &Of, const Gain &G, const TraceResult &Traced,
                    const std::vector<SourceLine> &Lines);

/// What to advise where no edit is verified. \p HasCommand says that stock
/// tools were seen to do as well.
std::vector<Message> adviceFor(const Variant &Changes, const Recipe &Compile,
                               bool HasCommand);

} // namespace gestell::search

#endif
