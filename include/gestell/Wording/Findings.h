// What each check says that it saw.

#ifndef GESTELL_WORDING_FINDINGS_H
#define GESTELL_WORDING_FINDINGS_H

#include "gestell/Wording/Message.h"

namespace gestell::finding {

// Any kind.
GESTELL_MESSAGE(Both, Wording("both", "{0} and {1}"));

// Stalls.
GESTELL_MESSAGE(FewInFlight,
                Wording("few-in-flight",
                        "{1:count=load} {0:select=is|are} in flight{2}, where "
                        "{3} could wait together"));
GESTELL_MESSAGE(BehindStores,
                Wording("behind-stores",
                        "{0:count=load} go to memory one at a time{1}: each "
                        "stays behind a store that may overlap it"));
GESTELL_MESSAGE(BehindBranches, Wording("behind-branches",
                                        "{0:count=load} go to memory one at a "
                                        "time{1}: each stays behind a branch"));

// Aliasing.
GESTELL_MESSAGE(
    KeptInMemory,
    Wording("kept-in-memory",
            "values that registers could hold stay in memory: {0}{1}"));
GESTELL_MESSAGE(Restores, Wording("restores",
                                  "{0:count=store} to an unchanging address"));
GESTELL_MESSAGE(Reloads,
                Wording("reloads", "{0:count=load} of an unchanging value"));

// Atomics.
GESTELL_MESSAGE(
    FencedAtomic,
    Wording("fenced-atomic",
            "{0:select=an atomic operation|a compare-and-swap}{1} waits for a "
            "fence across the whole system (MEMBAR.SC.SYS)"));
GESTELL_MESSAGE(Contention,
                Wording("contention",
                        "{0} lanes of a warp take turns at one address, in "
                        "{1:count=atomic operation}{2}"));

// Needless work.
GESTELL_MESSAGE(DroppedWork,
                Wording("dropped-work",
                        "a value that a select may drop takes "
                        "{0:count=instruction}{1}, wanted or not"));
GESTELL_MESSAGE(
    BitByBit,
    Wording(
        "bit-by-bit",
        "a {0:select=sequence|loop} of {1} instructions {2:select=counts the "
        "set bits|finds the highest set bit|finds the lowest set bit}"
        " of a {3}-bit word, which the GPU has an instruction for"));
GESTELL_MESSAGE(
    Conversions,
    Wording("conversions",
            "the slowest unit does {0:count=conversion} {1:select=to another "
            "type and straight back|of small integers to floating point|of a "
            "counter to floating point}{2}"));
GESTELL_MESSAGE(
    Reconverges,
    Wording(
        "reconverges",
        "making sure that a warp is together takes {0:count=instruction}{1}, "
        "though it never parts{2:select=|: each lane has a mask of its own}"));

} // namespace gestell::finding

#endif
