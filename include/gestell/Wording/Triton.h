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
GESTELL_MESSAGE(Hint, Wording("triton-hint", "tl.multiple_of(…, 16) on {0}"));

// Findings.
GESTELL_MESSAGE(Faster, Wording("triton-faster",
                                "it is {0}× as fast {1}, by estimate"));

// Fixes.
GESTELL_MESSAGE(AddHint,
                Wording("add-multiple-of", "put {0}")
                    .caveat("each value that is loaded there must really be a "
                            "multiple of 16"));
GESTELL_MESSAGE(ReportPass,
                Wording("report-triton-pass",
                        "no setting wins that back; report it to Triton"));
GESTELL_MESSAGE(LaunchWith, Wording("launch-with", "launch it with {0}"));
GESTELL_MESSAGE(MakeDivisible,
                Wording("make-divisible", "make {0}")
                    .caveat("that changes what the launch covers: pad the "
                            "buffers, or launch the rest apart"));

// Reasons.
GESTELL_MESSAGE(Hoisted,
                Wording("triton-hoisted",
                        "{pass} moved values out of the loop, where they stay "
                        "live; without it, a later pass does the same"));
GESTELL_MESSAGE(MadeIt, Wording("triton-made", "{pass} made it"));
GESTELL_MESSAGE(NothingCures,
                Wording("triton-nothing-cures",
                        "no pass's absence cures it{0:select=, but those of "
                        "LLVM's optimiser could not be tried|}"));
GESTELL_MESSAGE(FasterWithoutPass,
                Wording("faster-without-pass", "{pass} makes it slower"));
GESTELL_MESSAGE(LaunchChose,
                Wording("launch-chose", "the launch chose what it has now"));
GESTELL_MESSAGE(LoadedNotKnown,
                Wording("loaded-not-known",
                        "Triton knows nothing of the alignment of an offset "
                        "that is loaded from memory"));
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
