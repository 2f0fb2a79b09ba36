// Why a finding is there. The code of an origin's first reason is its
// `origin.code`, so a code never changes once it is released.

#ifndef GESTELL_WORDING_REASONS_H
#define GESTELL_WORDING_REASONS_H

#include "gestell/Wording/Message.h"

namespace gestell::reason {

// No culprit is known.
GESTELL_MESSAGE(NotInLedger,
                Wording("not-in-ledger",
                        "the ledger does not show where it came in"));
GESTELL_MESSAGE(UnwatchedStep,
                Wording("unwatched-step",
                        "it comes from a step that ran without the plugin"));
GESTELL_MESSAGE(
    UnwatchedCompiler,
    Wording("unwatched-compiler",
            "the PTX already has it, and the compiler that made the PTX "
            "was not watched"));
GESTELL_MESSAGE(
    OnlyBinary,
    Wording("only-binary",
            "only the binary was seen; give its source or its PTX"));
GESTELL_MESSAGE(
    SuspectCleared,
    Wording("suspect-cleared",
            "the ledger points at {0}, but it remains without that pass"));
GESTELL_MESSAGE(PassDidNotRun,
                Wording("pass-did-not-run",
                        "{0} could have removed it, and did not run"));

// What a replay showed.
GESTELL_MESSAGE(
    ChangedAndNeeded,
    Wording("changed-and-needed",
            "{pass} changed the instructions behind it, and it goes "
            "without that pass"));
GESTELL_MESSAGE(
    OnlyPassThatHelps,
    Wording("only-pass-that-helps",
            "{pass} changed the instructions behind it, and is the only "
            "pass tried without which it goes; it may be no more than an "
            "enabler"));
GESTELL_MESSAGE(ComesBack,
                Wording("comes-back",
                        "without {pass}, it comes back through {0}"));
GESTELL_MESSAGE(PtxasDoesTheSame,
                Wording("ptxas-does-the-same",
                        "without {pass}, ptxas does the same"));
GESTELL_MESSAGE(MostOfIt,
                Wording("most-of-it", "that is most of it, but not all"));
GESTELL_MESSAGE(
    RedoneLater,
    Wording("redone-later",
            "without {pass}, instruction selection or ptxas makes the "
            "same code"));
GESTELL_MESSAGE(
    SeveralPassesHelp,
    Wording("several-passes-help",
            "it is not the source's alone: it goes without any one of "
            "several passes"));
GESTELL_MESSAGE(
    PassesTogether,
    Wording("passes-together",
            "it is not the source's alone: it goes without the passes "
            "that changed its instructions, but no one of them was "
            "singled out"));
GESTELL_MESSAGE(
    RemainsWithoutPasses,
    Wording("remains-without-passes",
            "it remains without {0:select=the pass|the passes} that "
            "changed its instructions"));

// Any costly operation.
GESTELL_MESSAGE(InInput, Wording("in-input", "the input already has it"));
GESTELL_MESSAGE(
    Speculated,
    Wording("speculated",
            "{pass} took it out from under its condition, so it runs even "
            "where the source skips it"));
GESTELL_MESSAGE(
    HoistedPastCondition,
    Wording("hoisted-past-condition",
            "{pass} moved it out of {0:loop} and out from under its "
            "condition, so it runs even if that never holds"));
GESTELL_MESSAGE(MovedIntoLoop,
                Wording("moved-into-loop", "{pass} moved it into {0:loop}"));
GESTELL_MESSAGE(DroppedFlags,
                Wording("dropped-flags",
                        "{pass} dropped the fast-math flags that let it be "
                        "approximate"));
GESTELL_MESSAGE(
    IgnoredFlags,
    Wording("ignored-flags",
            "{pass} chose the exact {0}, though its fast-math flags allow "
            "an approximation"));
GESTELL_MESSAGE(PartOfLibrary,
                Wording("part-of-library",
                        "it is part of {0}, which the source calls")
                    .singular());
GESTELL_MESSAGE(PreciseLibrary,
                Wording("precise-library",
                        "the compile allows approximate functions, but clang's "
                        "headers still call the precise {0}")
                    .singular());
GESTELL_MESSAGE(HeaderEmulates,
                Wording("header-emulates",
                        "clang's headers write {0:function} as a long sequence")
                    .singular());

// spill and register-pressure.
GESTELL_MESSAGE(
    Hoisted,
    Wording("hoisted",
            "{pass} moved {0:count=value}{1:aside} out of {2:loop}, and "
            "they stay live across it"));
GESTELL_MESSAGE(
    ComputedEarly,
    Wording("computed-early",
            "{pass} computes {0:count=value}{1:aside} earlier than the "
            "source does"));
GESTELL_MESSAGE(
    LoadedEarly,
    Wording("loaded-early",
            "{pass} joined loads into wider ones, so "
            "{0:count=value}{1:aside} are read long before their use"));
GESTELL_MESSAGE(
    UsesDelayed,
    Wording("uses-delayed",
            "{pass} moved the uses of {0:count=value}{1:aside} later, so "
            "they stay live until then"));
GESTELL_MESSAGE(
    KeptForReuse,
    Wording("kept-for-reuse",
            "{pass} keeps {0:count=value}{1:aside} for a later use, in "
            "place of making them again"));
GESTELL_MESSAGE(
    CarriedRoundLoop,
    Wording("carried-round-loop",
            "{pass} carries {0:count=value}{1:aside} round {2:loop} in "
            "registers"));
GESTELL_MESSAGE(
    MadeLiveValues,
    Wording("made-live-values",
            "{pass} made {0:count=value}{1:aside} that are live at once"));
GESTELL_MESSAGE(
    UsesGathered,
    Wording("uses-gathered",
            "{pass} gathered the uses of {0:count=value}{1:aside}, so "
            "they are live at once"));
GESTELL_MESSAGE(
    UnrolledCopiesLive,
    Wording("unrolled-copies-live",
            "{pass} unrolled {2:loop}, and {0:count=value}{1:aside} of "
            "its copies are live at once"));
GESTELL_MESSAGE(
    SourceKeepsLive,
    Wording("source-keeps-live",
            "the source keeps {0:count=value}{1:aside} live at once"));
GESTELL_MESSAGE(SeveralPasses,
                Wording("several-passes",
                        "several passes each keep some values live"));
GESTELL_MESSAGE(PeakPressure,
                Wording("peak-pressure",
                        "the PTX has {0:count=register} live at its peak"));
GESTELL_MESSAGE(
    PeakOverLimit,
    Wording("peak-over-limit",
            "the PTX has {0:count=register} live at its peak, and "
            "{1:select=ptxas may use|the launch bounds allow} {2}"));
GESTELL_MESSAGE(
    SetMaxRegisters,
    Wording("set-max-registers",
            "setmaxnreg{0:at} leaves these warps {1:count=register}, and "
            "their code keeps {2} live"));
GESTELL_MESSAGE(SpilledValues,
                Wording("spilled-values", "the values spilled come from {0}"));
GESTELL_MESSAGE(
    UnwatchedPressure,
    Wording("unwatched-pressure",
            "the PTX has {0:count=register} live at its peak, and the "
            "compiler that made it was not watched"));
GESTELL_MESSAGE(
    PtxasHoisted,
    Wording("ptxas-hoisted",
            "ptxas moved {0:count=value}{1:aside} out of the loop by "
            "itself; the PTX has at most {2:count=register} live"));
GESTELL_MESSAGE(
    PtxasOrder,
    Wording("ptxas-order",
            "the PTX has at most {0:count=register} live; ptxas keeps "
            "more, by the order that it chose"));
GESTELL_MESSAGE(
    PtxasCouldFit,
    Wording("ptxas-could-fit",
            "ptxas can fit the same PTX into these registers, and chose "
            "an order that does not"));

// What an unroller or an inliner left.
GESTELL_MESSAGE(
    LoopNotUnrolled,
    Wording("loop-not-unrolled", "{pass} left {0:loop} rolled").singular());
GESTELL_MESSAGE(CostlyTripCount,
                Wording("costly-trip-count",
                        "{pass} left {0:loop} rolled: its trip count needs a "
                        "division, or is as costly to compute")
                    .singular());
GESTELL_MESSAGE(UnknownTripCount,
                Wording("unknown-trip-count",
                        "{pass} left {0:loop} rolled: it cannot compute the "
                        "trip count before the loop starts")
                    .singular());
GESTELL_MESSAGE(SeveralExits,
                Wording("several-exits",
                        "{pass} left {0:loop} rolled: it has several exits")
                    .singular());
GESTELL_MESSAGE(ConvergentLoop,
                Wording("convergent-loop",
                        "{pass} left {0:loop} rolled: it holds a barrier or "
                        "another operation that threads must reach together")
                    .singular());
GESTELL_MESSAGE(PartialThreshold,
                Wording("partial-threshold",
                        "{pass} {1:select=left|unrolled} {0:loop} "
                        "{1:select=rolled|no further}: more copies would "
                        "exceed -unroll-partial-threshold, which is {2}")
                    .singular());
GESTELL_MESSAGE(
    MostCopies,
    Wording("most-copies",
            "{pass} unrolled {0:loop} by {1}, and makes no more copies unasked")
        .singular());
GESTELL_MESSAGE(
    UnrollForbidden,
    Wording("unroll-forbidden",
            "a pragma or -fno-unroll-loops forbids unrolling {0:loop}")
        .inIR("its metadata forbids unrolling {0:loop}")
        .inMlir("its annotation forbids unrolling {0:loop}")
        .singular());
GESTELL_MESSAGE(UnrollCountGiven,
                Wording("unroll-count-given",
                        "the source asks for {0:loop} to be unrolled by {1}")
                    .singular());
GESTELL_MESSAGE(
    LoopTooLarge,
    Wording("loop-too-large",
            "{pass} left {0:loop} rolled: unrolled it would cost {1}, and "
            "the threshold is {2}")
        .singular());
GESTELL_MESSAGE(CalleeTooLarge,
                Wording("callee-too-large",
                        "{pass} left {0:function} a call: its cost reached "
                        "{1}, and the threshold is {2}")
                    .singular());
GESTELL_MESSAGE(CalleeNotInlinable,
                Wording("callee-not-inlinable",
                        "{0:function} has code that {pass} cannot inline")
                    .singular());
GESTELL_MESSAGE(
    CalleeNoinline,
    Wording("callee-noinline", "{0:function} is marked noinline").singular());
GESTELL_MESSAGE(
    CalleeRecursive,
    Wording("callee-recursive", "{0:function} is recursive").singular());
GESTELL_MESSAGE(CalleeUnavailable,
                Wording("callee-unavailable",
                        "the body of {0:function} is not there to inline")
                    .singular());
GESTELL_MESSAGE(IndirectCall,
                Wording("indirect-call", "the call goes through a pointer"));
GESTELL_MESSAGE(NoInlinerRan,
                Wording("no-inliner-ran",
                        "no inliner ran, so {0:function} stayed a call")
                    .singular());
GESTELL_MESSAGE(
    CallNotConsidered,
    Wording("call-not-considered",
            "the inliner made no decision on the call of {0:function}")
        .singular());
GESTELL_MESSAGE(MadeCall,
                Wording("made-call",
                        "{pass} made a call that the source does not have"));
GESTELL_MESSAGE(
    PtxasRoutine,
    Wording("ptxas-routine",
            "the source asks for {0}, which ptxas does in a routine"));

// local-memory.
GESTELL_MESSAGE(StackObject,
                Wording("stack-object", "the {0}-byte object{1:of}"));
GESTELL_MESSAGE(KeepsInMemory,
                Wording("keeps-in-memory", "so {0} cannot stay in registers"));
GESTELL_MESSAGE(
    IndexNotConstant,
    Wording("index-not-constant",
            "so an index into {0} is not constant, and it cannot stay in "
            "registers"));
GESTELL_MESSAGE(CallTakesAddress, Wording("call-takes-address",
                                          "the call takes the address of {0}"));
GESTELL_MESSAGE(RunTimeIndex,
                Wording("run-time-index",
                        "the index{0:at} is known only at run time"));
GESTELL_MESSAGE(RunTimeLoopIndexes,
                Wording("run-time-loop-indexes",
                        "{0:loop} indexes it and has a run-time length"));
GESTELL_MESSAGE(
    PinnedLoopIndexes,
    Wording("pinned-loop-indexes",
            "{0:loop} indexes it and is marked not to be unrolled in full"));
GESTELL_MESSAGE(ConditionChoosesElement,
                Wording("condition-chooses-element",
                        "a condition{0:at} chooses the element"));
GESTELL_MESSAGE(AddressPassed,
                Wording("address-passed", "the call{0:at} takes its address"));
GESTELL_MESSAGE(AddressEscapes,
                Wording("address-escapes",
                        "its address is stored or made an integer{0:at}"));
GESTELL_MESSAGE(VolatileAccess,
                Wording("volatile-access",
                        "the access{0:at} is volatile or atomic"));
GESTELL_MESSAGE(MadeRunTimeIndex,
                Wording("made-run-time-index",
                        "{pass} made an index that is known only at run time"));
GESTELL_MESSAGE(
    MergedElements,
    Wording("merged-elements",
            "{pass} merged accesses at constant indices into one whose "
            "address a condition chooses{0:at}"));
GESTELL_MESSAGE(PassedAddress, Wording("passed-address",
                                       "{pass} passed its address to a call"));
GESTELL_MESSAGE(LetAddressEscape,
                Wording("let-address-escape", "{pass} let its address escape"));
GESTELL_MESSAGE(MadeVolatile,
                Wording("made-volatile", "{pass} made the access volatile"));
GESTELL_MESSAGE(MadeStackObject,
                Wording("made-stack-object",
                        "{pass} put a value in a new stack object"));
GESTELL_MESSAGE(
    CopiedParameter,
    Wording("copied-parameter",
            "{pass} copied a struct parameter to local memory, because "
            "the kernel writes to it or takes its address"));
GESTELL_MESSAGE(
    VectorOnStack,
    Wording("vector-on-stack",
            "{pass} copies a vector to the stack{0:at}, to index it at "
            "run time")
        .singular());
GESTELL_MESSAGE(
    VariadicArguments,
    Wording("variadic-arguments",
            "the arguments of a variadic call go through local memory"));
GESTELL_MESSAGE(
    LibraryTable,
    Wording("library-table",
            "the source calls {0}, which keeps a table in local memory"));
GESTELL_MESSAGE(CallFrame,
                Wording("call-frame",
                        "data for the call goes through local memory"));
GESTELL_MESSAGE(
    PtxasCopiedParameter,
    Wording("ptxas-copied-parameter",
            "ptxas copied a parameter to local memory, to index it at run "
            "time"));
GESTELL_MESSAGE(NoObstacle,
                Wording("no-obstacle",
                        "nothing that the ledger shows keeps {0} in memory"));

// narrow-access and byte-copy.
GESTELL_MESSAGE(PtxasSplit,
                Wording("ptxas-split",
                        "the PTX has one {0}-byte access, and ptxas split it"));
GESTELL_MESSAGE(InlinePtxWidth, Wording("inline-ptx-width",
                                        "the inline PTX asks for this width"));
GESTELL_MESSAGE(SplitMasked,
                Wording("split-masked",
                        "{pass} split a masked vector access into one for each "
                        "element, since PTX has none with such a mask"));
GESTELL_MESSAGE(
    SplitInSelection,
    Wording("split-in-selection",
            "{pass} split a {0}-byte {1}, aligned to {2}, into {3}-byte "
            "accesses"));
GESTELL_MESSAGE(
    SplitVector,
    Wording("split-vector",
            "{pass} split a wide, aligned access into {0}-byte ones that "
            "were never joined again"));
GESTELL_MESSAGE(
    CutCopy,
    Wording("cut-copy",
            "{pass} cut a {0}-byte copy, aligned to {1}, into pieces that "
            "load-store-vectorizer cannot join, as {2}"));
GESTELL_MESSAGE(PieceIsBulk, Wording("piece-is-bulk", "one is a {0}"));
GESTELL_MESSAGE(PiecesDiffer, Wording("pieces-differ",
                                      "their elements have {0} and {1} bytes"));
GESTELL_MESSAGE(NotMerged, Wording("not-merged",
                                   "load-store-vectorizer did not merge them"));
GESTELL_MESSAGE(HadToSplit,
                Wording("had-to-split", "nvptx-isel had to split it"));
GESTELL_MESSAGE(
    UnderAligned,
    Wording("under-aligned",
            "{0}: its alignment is {1}, and {2} bytes at once need {2}"));
GESTELL_MESSAGE(LoweredAlignment,
                Wording("lowered-alignment",
                        "{pass} lowered its alignment to {0}; so {1}"));
GESTELL_MESSAGE(
    ElementAlignment,
    Wording("element-alignment",
            "{pass} gave a {0}-byte access the alignment of its element, "
            "{1}, as the operation states none; so {2}"));
GESTELL_MESSAGE(
    MayAlias,
    Wording("may-alias",
            "load-store-vectorizer did not merge them: they may alias the "
            "{0}{1:at}, which lies between them"));
GESTELL_MESSAGE(
    MayNotCross,
    Wording("may-not-cross",
            "load-store-vectorizer did not merge them: they may not cross "
            "the {0:select=call|inline PTX}{1:at}"));
GESTELL_MESSAGE(
    MadeBarrier,
    Wording("made-barrier",
            "{pass} put an instruction between them that they may not "
            "cross"));
GESTELL_MESSAGE(
    ErasedNeighbour,
    Wording("erased-neighbour",
            "{pass} erased the needless {0} beside them, and what is left "
            "no longer fills one access"));
GESTELL_MESSAGE(
    MovedNeighbour,
    Wording("moved-neighbour",
            "{pass} moved one of them away from its neighbours, and "
            "load-store-vectorizer works within a block"));
GESTELL_MESSAGE(
    VolatileNotMerged,
    Wording("volatile-not-merged",
            "load-store-vectorizer may not merge volatile accesses"));
GESTELL_MESSAGE(DifferentConditions,
                Wording("different-conditions",
                        "they run under different conditions, and "
                        "load-store-vectorizer works within a block"));
GESTELL_MESSAGE(
    GapInSource,
    Wording("gap-in-source",
            "the source leaves a gap in what one access would cover"));
GESTELL_MESSAGE(
    UnrolledByPtxas,
    Wording("unrolled-by-ptxas",
            "they are one access in a loop that only ptxas unrolled, too "
            "late to merge them"));
GESTELL_MESSAGE(UnlikePieces,
                Wording("unlike-pieces", "{pass} did not merge them, as {0}"));
GESTELL_MESSAGE(
    MissedMerge,
    Wording("missed-merge",
            "{pass} did not merge them, though they are aligned to {0} "
            "and nothing lies between them"));
GESTELL_MESSAGE(
    BulkAsBytes,
    Wording("bulk-as-bytes",
            "{pass} turns a {0} into accesses of one byte, though its "
            "alignment is {1}"));
GESTELL_MESSAGE(
    UnalignedBulk,
    Wording("unaligned-bulk",
            "the {0} has an alignment of 1, so {1} may only move bytes"));
GESTELL_MESSAGE(
    MadeUnalignedBulk,
    Wording("made-unaligned-bulk",
            "{pass} made memref.copy a {0} with no alignment, so {1} may "
            "only move bytes"));
GESTELL_MESSAGE(
    MadeBulk,
    Wording("made-bulk",
            "{pass} {0:select=replaced wider accesses with|made} a {1}, "
            "which {2} turns into accesses of one byte"));
GESTELL_MESSAGE(
    SourceMovesBytes,
    Wording("source-moves-bytes",
            "the source moves one byte at a time, at an alignment of {0}"));
GESTELL_MESSAGE(SplitIntoBytes,
                Wording("split-into-bytes",
                        "{pass} split a wider access into bytes"));

// uncoalesced and bank-conflict.
GESTELL_MESSAGE(SourceIndex,
                Wording("source-index",
                        "the source's index gives the lanes these addresses"));
GESTELL_MESSAGE(
    UnwatchedIndex,
    Wording("unwatched-index",
            "the index gives the lanes these addresses, and a compiler "
            "seldom changes them"));
GESTELL_MESSAGE(
    SplitLeavesGaps,
    Wording("split-leaves-gaps",
            "{pass} split a {0}-byte access into {1}-byte ones, each with "
            "gaps between its lanes"));
GESTELL_MESSAGE(
    PtxasSplitLeavesGaps,
    Wording("ptxas-split-leaves-gaps",
            "ptxas split a {0}-byte access of the PTX into {1}-byte ones, "
            "each with gaps between its lanes"));
GESTELL_MESSAGE(MovedFields,
                Wording("moved-fields",
                        "{pass} moved some fields of one wide access under a "
                        "condition, which leaves gaps between the lanes"));
GESTELL_MESSAGE(
    ErasedField,
    Wording("erased-field",
            "{pass} erased a field of one wide access, which leaves gaps "
            "between the lanes"));
GESTELL_MESSAGE(MadeAccess,
                Wording("made-access",
                        "{pass} made an access that the source does not have"));

// generic-access.
GESTELL_MESSAGE(
    PtxasChoseGeneric,
    Wording("ptxas-chose-generic",
            "the PTX names {0} memory; ptxas chose a generic access"));
GESTELL_MESSAGE(DroppedSpace, Wording("dropped-space",
                                      "{pass} took the address space off it"));
GESTELL_MESSAGE(
    MixedSpaces,
    Wording("mixed-spaces",
            "the source chooses{0:at} between pointers to different kinds "
            "of memory, so infer-address-spaces cannot name one"));
GESTELL_MESSAGE(
    MergedSpaces,
    Wording("merged-spaces",
            "{pass} merged accesses to different kinds of memory into "
            "one, through a pointer that may be either"));
GESTELL_MESSAGE(LoadedPointer,
                Wording("loaded-pointer",
                        "the pointer is loaded from memory{0:at}, so "
                        "infer-address-spaces cannot know where it points"));
GESTELL_MESSAGE(
    PointerTable,
    Wording("pointer-table",
            "{pass} made a load of the pointer that the source does not "
            "have, so infer-address-spaces cannot know where it points"));
GESTELL_MESSAGE(
    ReadBack,
    Wording("read-back",
            "the pointer is read back from there, with no address space"));
GESTELL_MESSAGE(LostInCall,
                Wording("lost-in-call",
                        "a pointer loses its address space in a call"));
GESTELL_MESSAGE(
    GenericParameter,
    Wording("generic-parameter",
            "the pointer is a parameter that names no address space"));
GESTELL_MESSAGE(
    HidSpace,
    Wording("hid-space",
            "{pass} rebuilt the pointer in a way that hides its address "
            "space"));
GESTELL_MESSAGE(
    OpaquePointer,
    Wording("opaque-pointer",
            "the pointer comes out of {0:select=an integer|inline PTX|a "
            "call|an aggregate or an intrinsic}{1:at}, so "
            "infer-address-spaces cannot follow it"));
GESTELL_MESSAGE(
    InlinePtxGeneric,
    Wording("inline-ptx-generic",
            "the inline PTX names no state space, though its pointer is "
            "to {0} memory"));
GESTELL_MESSAGE(
    NotRewritten,
    Wording("not-rewritten",
            "the pointer is plainly to {0} memory, but {pass} does not "
            "rewrite this {1:select=|volatile }{2}"));

// unfused-fma.
GESTELL_MESSAGE(
    SharedProduct,
    Wording("shared-product",
            "{pass} gave the product another use, so it must exist by "
            "itself"));
GESTELL_MESSAGE(
    ProductInOtherBlock,
    Wording("product-in-other-block",
            "{pass} put the product in another block than its addition, "
            "where it has other uses too"));
GESTELL_MESSAGE(
    JoinBetween,
    Wording("join-between",
            "{pass} merged the work of several paths, so that their join "
            "now lies between the product and its addition"));
GESTELL_MESSAGE(
    PackedProducts,
    Wording("packed-products",
            "{pass} packed the products into a vector, and the additions "
            "take its lanes one by one"));
GESTELL_MESSAGE(DroppedContract,
                Wording("dropped-contract",
                        "{pass} dropped the flag that allows the two to fuse"));
GESTELL_MESSAGE(PartedProduct,
                Wording("parted-product",
                        "{pass} parted the product from its addition"));
GESTELL_MESSAGE(NoContract,
                Wording("no-contract",
                        "the input does not allow them to fuse: they lack the "
                        "contract flag"));
GESTELL_MESSAGE(
    SourceSharesProduct,
    Wording("source-shares-product",
            "the source uses the product for something else too, so it "
            "must exist by itself"));
GESTELL_MESSAGE(
    SourcePartsProduct,
    Wording("source-parts-product",
            "the source multiplies on one path, and adds only where paths "
            "part or join"));
GESTELL_MESSAGE(NeverAdjacent,
                Wording("never-adjacent",
                        "the source never has the product as an operand of the "
                        "addition"));
GESTELL_MESSAGE(
    RoundedByName,
    Wording("rounded-by-name",
            "the source asks for each to be rounded, by an intrinsic or "
            "inline PTX"));
GESTELL_MESSAGE(PtxasDidNotFuse,
                Wording("ptxas-did-not-fuse",
                        "the PTX lets them fuse, and ptxas kept them apart"));
GESTELL_MESSAGE(
    MissedFusion,
    Wording("missed-fusion",
            "{pass} did not fuse them, though they are in one block and "
            "may be contracted"));

// fp64.
GESTELL_MESSAGE(
    SourceIsDouble,
    Wording("source-is-double",
            "the front end's IR already computes in double, and no pass "
            "may narrow it, since that changes the result"));
GESTELL_MESSAGE(
    UnwatchedDouble,
    Wording("unwatched-double",
            "a compiler does not widen arithmetic to double by itself"));
GESTELL_MESSAGE(Widened,
                Wording("widened", "{pass} widened it to double precision"));

// slow-div.
GESTELL_MESSAGE(
    SourceDivides,
    Wording("source-divides",
            "the source divides, and no pass may give up the exact result"));
GESTELL_MESSAGE(
    RunTimeDivisor,
    Wording("run-time-divisor",
            "the source divides by a value that is known only at run time"));
GESTELL_MESSAGE(InlinePtxDivides,
                Wording("inline-ptx-divides", "the inline PTX divides"));
GESTELL_MESSAGE(LineDivides, Wording("line-divides", "the line divides"));
GESTELL_MESSAGE(
    MadeDivision,
    Wording("made-division",
            "{pass} made a division that the source does not have"));
GESTELL_MESSAGE(
    CountsTrips,
    Wording("counts-trips",
            "{pass} made a division that the source does not have, to "
            "count the trips of {0:loop}")
        .singular());
GESTELL_MESSAGE(
    MergedDivisors,
    Wording("merged-divisors",
            "{pass} merged divisions by different constants into one "
            "whose divisor is chosen at run time"));
GESTELL_MESSAGE(
    HidDivisor,
    Wording("hid-divisor",
            "{pass} replaced a constant divisor with one that is known "
            "only at run time"));
GESTELL_MESSAGE(WidenedDivision,
                Wording("widened-division",
                        "{pass} widened the division from {0} to {1}"));
GESTELL_MESSAGE(DivisorNotConstant,
                Wording("divisor-not-constant",
                        "so the divisor is not a constant"));
GESTELL_MESSAGE(
    KeptDivision,
    Wording("kept-division",
            "{pass} kept a division, though its divisor is a constant"));

// expansion.
GESTELL_MESSAGE(Expanded,
                Wording("expanded",
                        "{pass} replaced {0}, which the GPU lacks, with a long "
                        "sequence"));
GESTELL_MESSAGE(ExpandedInSelection,
                Wording("expanded-in-selection",
                        "{pass} expanded {0}, which PTX lacks, into "
                        "{1:count=instruction}"));
GESTELL_MESSAGE(MadeOddWidth,
                Wording("made-odd-width",
                        "{pass} made {0}, of a type that the GPU lacks"));
GESTELL_MESSAGE(
    MadeOperation,
    Wording("made-operation",
            "{pass} made {0}, which this GPU has no one instruction for"));
GESTELL_MESSAGE(
    LongSequence,
    Wording("long-sequence",
            "the front end's IR already has the long sequence, from the "
            "source or a header that it uses"));
GESTELL_MESSAGE(NoInstruction,
                Wording("no-instruction",
                        "the source asks for {0}, which this GPU has no one "
                        "instruction for"));

// address-arithmetic and redundant-move.
GESTELL_MESSAGE(
    PtxasRecomputes,
    Wording("ptxas-recomputes",
            "the PTX computes these addresses before the loop; ptxas "
            "computes them again in each trip, to save registers"));
GESTELL_MESSAGE(
    RewroteAddresses,
    Wording("rewrote-addresses",
            "{pass} rewrote the addresses into arithmetic that runs in "
            "each trip"));
GESTELL_MESSAGE(IndexAnew,
                Wording("index-anew",
                        "the source computes each index anew, in a form that "
                        "loop-reduce cannot turn into steps of a pointer"));
GESTELL_MESSAGE(
    PtxasMoves,
    Wording("ptxas-moves",
            "the PTX has no such moves; ptxas adds them to line values up "
            "in registers"));
GESTELL_MESSAGE(
    CarriesValues,
    Wording("carries-values",
            "{pass} carries values from one trip to the next, which takes "
            "a move for each"));
GESTELL_MESSAGE(
    SourceMoves,
    Wording("source-moves",
            "the source passes values from one variable to another"));

// divergence.
GESTELL_MESSAGE(
    SourceBranches,
    Wording("source-branches",
            "the source branches on a condition that differs between the "
            "lanes of a warp"));
GESTELL_MESSAGE(ConditionDiffers,
                Wording("condition-differs",
                        "the condition differs between the lanes of a warp"));
GESTELL_MESSAGE(
    DuplicatedCode,
    Wording("duplicated-code",
            "{pass} copied code into both sides of a condition that "
            "differs between lanes, so a warp runs it twice"));
GESTELL_MESSAGE(SelectToBranch,
                Wording("select-to-branch",
                        "{pass} turned a select into a branch"));

// atomic-loop.
GESTELL_MESSAGE(
    PtxasAtomicLoop,
    Wording("ptxas-atomic-loop",
            "the PTX has one {0}; this GPU has no such instruction, so "
            "ptxas made the loop"));
GESTELL_MESSAGE(SourceSwapLoop,
                Wording("source-swap-loop",
                        "the source has the compare-and-swap loop"));
GESTELL_MESSAGE(
    ExpandedAtomic,
    Wording("expanded-atomic",
            "{pass} turned an atomic operation that PTX lacks into a "
            "compare-and-swap loop"));

// tensor.
GESTELL_MESSAGE(AssertIsCall,
                Wording("assert-is-call", "the assert{0:at} is a call"));
GESTELL_MESSAGE(CallSerialises,
                Wording("call-serialises",
                        "ptxas serialises wgmma in a kernel with a call"));
GESTELL_MESSAGE(
    SlowerUnit,
    Wording("slower-unit",
            "this GPU has no such instruction, so ptxas converts the "
            "operands and uses a slower one"));
GESTELL_MESSAGE(
    ScalarFragments,
    Wording("scalar-fragments",
            "the source loads the fragments element by element, and no "
            "pass forms ldmatrix"));
GESTELL_MESSAGE(
    BreaksOverlapRule,
    Wording("breaks-overlap-rule",
            "the code around the wgmma breaks a rule that ptxas needs to "
            "overlap them"));
GESTELL_MESSAGE(MatrixInstruction,
                Wording("matrix-instruction",
                        "the source asks for this matrix instruction"));

// stall.
GESTELL_MESSAGE(
    DependentLoads,
    Wording("dependent-loads",
            "in the source, one load needs the result of the one before "
            "it"));
GESTELL_MESSAGE(
    PointersMayOverlap,
    Wording("pointers-may-overlap",
            "the pointers may overlap, so no pass may lift a load over a "
            "store"));
GESTELL_MESSAGE(LoneLoad,
                Wording("lone-load",
                        "a trip has one load, and nothing to overlap with it"));
GESTELL_MESSAGE(
    SourceBarrier,
    Wording("source-barrier",
            "the source has the barrier, and no pass may remove one"));
GESTELL_MESSAGE(
    FewWarps,
    Wording("few-warps",
            "the launch and the kernel's resources leave too few warps"));
GESTELL_MESSAGE(
    SankLoad,
    Wording("sank-load",
            "{pass} moved a load down to its use, where nothing hides its "
            "wait"));
GESTELL_MESSAGE(
    UndidPrefetch,
    Wording("undid-prefetch",
            "{pass} merged a load that the source starts one trip ahead "
            "into one at its use, where nothing hides its wait"));
GESTELL_MESSAGE(
    MadeChainLoad,
    Wording("made-chain-load",
            "{pass} made a load that the source does not have, and the "
            "next one waits for it"));

// What a verified edit shows of the source.
GESTELL_MESSAGE(
    AlignmentNotStated,
    Wording("alignment-not-stated",
            "the source does not say that the data is aligned to {0} "
            "bytes"));
GESTELL_MESSAGE(
    RestrictNotStated,
    Wording("restrict-not-stated",
            "the pointers may overlap, for all that the source says"));
GESTELL_MESSAGE(InliningForbidden, Wording("inlining-forbidden",
                                           "the source forbids inlining {0}"));
GESTELL_MESSAGE(
    RowLength,
    Wording("row-length",
            "the length of the tile's rows puts the lanes in the same "
            "banks"));
GESTELL_MESSAGE(DoubleWidens,
                Wording("double-widens",
                        "a double in the expression widens all of it"));

// Loads that could overlap.
GESTELL_MESSAGE(
    UncountableLoop,
    Wording("uncountable-loop",
            "the trips of {0:loop} cannot be counted before it starts, as when "
            "its step is unsigned and the index may wrap")
        .singular());
GESTELL_MESSAGE(StepMayWrap,
                Wording("step-may-wrap",
                        "the step is unsigned, so the index may wrap and the "
                        "trips cannot be counted beforehand"));
GESTELL_MESSAGE(BranchesBetweenLoads,
                Wording("branches-between-loads",
                        "a branch may skip each load, so none may start before "
                        "its branch is decided"));
GESTELL_MESSAGE(RestrictIgnored,
                Wording("restrict-ignored",
                        "clang ignores __restrict__ on a local variable or a "
                        "member, such as {0}")
                    .singular());
GESTELL_MESSAGE(
    NotMarkedReadOnly,
    Wording(
        "not-marked-read-only",
        "{0} is __restrict__, but {pass} marks a load as read-only only if it "
        "can follow the address to such a parameter of the kernel itself")
        .singular());

// The strength of atomics, and contention.
GESTELL_MESSAGE(HeaderOrdersSwap,
                Wording("header-orders-swap",
                        "clang makes atomicCAS sequentially consistent across "
                        "the system, where CUDA defines it as relaxed")
                    .singular());
GESTELL_MESSAGE(DefaultOrder,
                Wording("default-order",
                        "the source asks for sequential consistency across the "
                        "system, which is the default"));
GESTELL_MESSAGE(MadeAtomic,
                Wording("made-atomic", "{pass} made the atomic operation"));
GESTELL_MESSAGE(SharedAddress,
                Wording("shared-address",
                        "the source gives the lanes the same address"));

// Needless work.
GESTELL_MESSAGE(ComputedBeforeChoice,
                Wording("computed-before-choice",
                        "the source computes the value before it chooses"));
GESTELL_MESSAGE(
    NoFastPopcount,
    Wording("no-fast-popcount",
            "{pass} makes such a loop one instruction only if the target says "
            "that it counts bits fast, and NVPTX does not say so"));
GESTELL_MESSAGE(
    SourceGoesBitByBit,
    Wording("source-goes-bit-by-bit",
            "the source goes bit by bit, in a form that no pass knows"));
GESTELL_MESSAGE(SourceConverts, Wording("source-converts",
                                        "the source asks for the conversion"));
GESTELL_MESSAGE(MadeConversion,
                Wording("made-conversion", "{pass} made the conversion"));
GESTELL_MESSAGE(MaskVaries,
                Wording("mask-varies",
                        "the source computes a mask for each lane"));
GESTELL_MESSAGE(
    SteeredByThread,
    Wording("steered-by-thread",
            "a condition on the thread's index or on its data leads here, and "
            "ptxas cannot tell that the whole warp shares it"));

// query
GESTELL_MESSAGE(IsSpillCode,
                Wording("is-spill-code",
                        "ptxas added it to spill or reload a register"));
GESTELL_MESSAGE(HasNoPtx,
                Wording("has-no-ptx", "ptxas added it, with no such operation "
                                      "in the PTX"));
GESTELL_MESSAGE(OperationAsWritten,
                Wording("operation-as-written",
                        "it comes from the PTX's {1}, for the {0} that the "
                        "input had before any pass"));
GESTELL_MESSAGE(MadeInstruction,
                Wording("made-instruction",
                        "{pass} made the {0} that became the PTX's {1}"));

} // namespace gestell::reason

#endif
