// What replays inside Triton changed, and what they show.

#ifndef GESTELL_WORDING_TRITON_H
#define GESTELL_WORDING_TRITON_H

#include "gestell/Wording/Message.h"

namespace gestell::triton {

// Changes.
GESTELL_MESSAGE(Setting, Wording("triton-setting", "{0}={1}"));
GESTELL_MESSAGE(Divisible,
                Wording("triton-divisible",
                        "{0} {1:select=multiples|a multiple} of 16"));

// Fixes.
GESTELL_MESSAGE(LaunchWith, Wording("launch-with", "launch it with {0}"));
GESTELL_MESSAGE(MakeDivisible,
                Wording("make-divisible", "make {0}")
                    .caveat("that changes what the launch covers: pad the "
                            "buffers, or launch the rest apart"));

// Reasons.
GESTELL_MESSAGE(GoesWithoutPass,
                Wording("goes-without-pass",
                        "Triton's code has it only when {pass} runs"));
GESTELL_MESSAGE(NotKnownDivisible,
                Wording("not-known-divisible",
                        "the launch did not make {0}, which is all that Triton "
                        "knows of an argument"));
GESTELL_MESSAGE(
    NeedsOtherSetting,
    Wording("needs-other-setting",
            "it goes with another {0}, and no pass's absence cures it"));

// Remarks.
GESTELL_MESSAGE(ReplayFailed,
                Wording("triton-replay-failed",
                        "Triton could not compile {0} again, so no pass is "
                        "named: {1}."));
GESTELL_MESSAGE(ReplayDiffers,
                Wording("triton-replay-differs",
                        "Triton gave other code for {0} than it shipped, so no "
                        "pass is named; give --python and --ptxas the ones "
                        "that filled the cache."));

} // namespace gestell::triton

#endif
