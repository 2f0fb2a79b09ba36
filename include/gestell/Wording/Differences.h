// How two compiles differ, and why.

#ifndef GESTELL_WORDING_DIFFERENCES_H
#define GESTELL_WORDING_DIFFERENCES_H

#include "gestell/Wording/Message.h"

namespace gestell::difference {

// The time.
GESTELL_MESSAGE(MeasuredTime, Wording("measured-time", "{0} → {1} µs on {2}"));
GESTELL_MESSAGE(
    EstimatedTime,
    Wording("estimated-time",
            "estimated time {0} → {1} µs, {2}× as {3:select=fast|long}"
            "{4:select=|, on an assumed launch}"
            "{5:select=|, with made-up data}"));

// Causes that the reports show.
GESTELL_MESSAGE(OtherLaunch,
                Wording("other-launch",
                        "the code is the same, and its launch differs"));
GESTELL_MESSAGE(OtherTarget, Wording("other-target", "the targets differ"));
GESTELL_MESSAGE(OtherSource, Wording("other-source", "the source differs"));
GESTELL_MESSAGE(OtherMacros,
                Wording("other-macros",
                        "the source is compiled with other macros or headers"));
GESTELL_MESSAGE(OtherFrontEndFlags,
                Wording("other-front-end-flags",
                        "the flags give other IR before any pass has run"));
GESTELL_MESSAGE(OtherInput,
                Wording("other-input",
                        "the IR differs before any pass has run, for a header, "
                        "a macro or a flag of the front end"));
GESTELL_MESSAGE(OtherPtxas,
                Wording("other-ptxas",
                        "ptxas {0} and {1} make other code of the same PTX"));
GESTELL_MESSAGE(OtherPtxasFlags,
                Wording("other-ptxas-flags",
                        "ptxas makes other code of the same PTX, with its "
                        "flags changed"));
GESTELL_MESSAGE(RanOnOneSide,
                Wording("ran-on-one-side",
                        "{pass} ran only for {0:select=OLD|NEW}"));
GESTELL_MESSAGE(ActsOnOneSide,
                Wording("acts-on-one-side",
                        "the compiles agree up to {pass}, which changes the "
                        "code only for {0:select=OLD|NEW}"));
GESTELL_MESSAGE(ActsOtherwise,
                Wording("acts-otherwise",
                        "the compiles agree up to {pass}, which does something "
                        "else on each side"));
GESTELL_MESSAGE(TracedOnOneSide,
                Wording("traced-on-one-side",
                        "{pass} changed the code only for {0:select=OLD|NEW}"));
GESTELL_MESSAGE(OtherLlvm,
                Wording("other-llvm",
                        "clang {0} and {1} make other PTX of the same source"));
GESTELL_MESSAGE(OtherCompiler,
                Wording("other-compiler",
                        "{0} and {1} make other PTX of the same source"));
GESTELL_MESSAGE(NoPassDiffers,
                Wording("no-pass-differs",
                        "the ledgers show no pass that acts differently"));
GESTELL_MESSAGE(NotWatched,
                Wording("not-watched",
                        "the passes of at least one side were not watched"));
GESTELL_MESSAGE(SeveralThingsDiffer,
                Wording("several-things-differ",
                        "both the source and its compiler differ"));

// Causes that replays show.
GESTELL_MESSAGE(OthersDifferToo,
                Wording("others-differ-too", "{0} differ{1:select=|s} too"));
GESTELL_MESSAGE(PtxasCarriesIt,
                Wording("ptxas-carries-it",
                        "OLD gets the difference from NEW's ptxas alone"));
GESTELL_MESSAGE(GapOpensHere,
                Wording("gap-opens-here",
                        "with both compiles cut short, the difference first "
                        "shows once {pass} has run"));
GESTELL_MESSAGE(GapFromTheStart,
                Wording("gap-from-the-start",
                        "the difference shows with every optional pass left "
                        "out, so it lies in the front end or in a required "
                        "pass"));
GESTELL_MESSAGE(AppearsHere,
                Wording("appears-here",
                        "with the compile cut short, it first shows once "
                        "{pass} has run"));

// Replays.
GESTELL_MESSAGE(WithoutOnBothSides,
                Wording("without-on-both-sides", "without {0} on both sides"));
GESTELL_MESSAGE(WithoutOnOneSide, Wording("without-on-one-side",
                                          "{1:select=OLD|NEW} without {0}"));
GESTELL_MESSAGE(WithNewPtxas,
                Wording("with-new-ptxas", "OLD with NEW's ptxas"));
GESTELL_MESSAGE(BothCutShort,
                Wording("both-cut-short",
                        "with -mllvm -opt-bisect-limit={0} for OLD and {1} for "
                        "NEW"));
GESTELL_MESSAGE(CutShort,
                Wording("cut-short", "with -mllvm -opt-bisect-limit={0}"));
GESTELL_MESSAGE(SameSass, Wording("same-sass", "the two have the same SASS"));
GESTELL_MESSAGE(StillDiffer, Wording("still-differ", "the two still differ"));
GESTELL_MESSAGE(TimesLeft,
                Wording("times-left", "estimated time {0} → {1} µs"));

/// An origin for the one reason \p Why.
Origin originFor(const Message &Why, Stage Where, Confidence Sure,
                 StringRef Pass = {});

} // namespace gestell::difference

#endif
