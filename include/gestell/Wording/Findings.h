// What each check says that it saw.

#ifndef GESTELL_WORDING_FINDINGS_H
#define GESTELL_WORDING_FINDINGS_H

#include "gestell/Wording/Message.h"

namespace gestell::finding {

// Any kind.
GESTELL_MESSAGE(Both, Wording("both", "{0} and {1}"));
GESTELL_MESSAGE(EachTrip,
                Wording("each-trip", " in each trip of the loop at line {0}"));
GESTELL_MESSAGE(EachTripAt,
                Wording("each-trip-at", " in each trip of the loop at {0}"));
GESTELL_MESSAGE(EachThread, Wording("each-thread", " in each thread"));
GESTELL_MESSAGE(Percent, Wording("percent", "{0}%"));
GESTELL_MESSAGE(UnderOnePercent, Wording("under-one-percent", "under 1%"));
GESTELL_MESSAGE(Loads, Wording("loads", "{0:count=load}"));
GESTELL_MESSAGE(Stores, Wording("stores", "{0:count=store}"));
GESTELL_MESSAGE(Access, Wording("access", "{0:select=load|store|atomic|copy}"));
GESTELL_MESSAGE(OnlyOnSmallGrid,
                Wording("only-on-small-grid",
                        "; a cure gains {0} only if the grid is too small to "
                        "fill the GPU (--grid)"));
GESTELL_MESSAGE(Proviso, Wording("proviso", ", {0}"));

// Registers and local memory.
GESTELL_MESSAGE(Spills, Wording("spills", "{0}{1}"));
GESTELL_MESSAGE(SpillsToShared,
                Wording("spills-to-shared",
                        "{0:count=spill reload} and {1:count=store} go to "
                        "shared memory, which spill_bytes does not count"));
GESTELL_MESSAGE(SpillReloads,
                Wording("spill-reloads", "{0:count=spill reload}"));
GESTELL_MESSAGE(SpillStores, Wording("spill-stores", "{0:count=spill store}"));
GESTELL_MESSAGE(
    InLocalMemory,
    Wording("in-local-memory",
            "{0:select=a variable lives in|an array with a run-time index "
            "lives in|data for a call goes through} local memory{1}: {2}{3}"));
GESTELL_MESSAGE(FrameSize, Wording("frame-size", " (a {0}-byte frame)"));
GESTELL_MESSAGE(LimitOccupancy,
                Wording("limit-occupancy",
                        "{0} registers limit occupancy to {1}%; {2} fewer "
                        "would give {3}%{4}{5}"));
GESTELL_MESSAGE(AtPeak, Wording("at-peak", "; at the peak, {0:join=, }"));
GESTELL_MESSAGE(LineHolds, Wording("line-holds", "line {0} holds {1}"));
GESTELL_MESSAGE(Accumulators,
                Wording("accumulators", "; {0} are accumulators"));

// Accesses.
GESTELL_MESSAGE(CouldBeOne, Wording("could-be-one",
                                    "{0} could be one of {1} bits{2}{3}{4}"));
GESTELL_MESSAGE(EqualAccesses,
                Wording("equal-accesses", "{0} adjacent {1}-bit {2}s"));
GESTELL_MESSAGE(UnequalAccesses,
                Wording("unequal-accesses",
                        "{0} adjacent {1}s of {2:join= + } bits"));
GESTELL_MESSAGE(WithGap, Wording("with-gap",
                                 ", with the {0} bytes that they leave out"));
GESTELL_MESSAGE(
    IfAligned,
    Wording("if-aligned",
            ", if the sizes given at run time keep them aligned to {0} bytes"));
GESTELL_MESSAGE(SuchRuns, Wording("such-runs", " ({0} such runs)"));
GESTELL_MESSAGE(
    SpareSectors,
    Wording("spare-sectors",
            "a warp's {0} touches {1:count=sector} where {2} would "
            "do{3}{4}{5:select=|; the block's shape is assumed (--block)}"));
GESTELL_MESSAGE(LanesApart,
                Wording("lanes-apart", ": lanes are {0} bytes apart"));
GESTELL_MESSAGE(BankConflict,
                Wording("bank-conflict",
                        "{0}-way bank conflict: a warp's {1} takes "
                        "{2:count=wavefront} where {3} would do{4}"));
GESTELL_MESSAGE(GenericAccesses,
                Wording("generic-accesses",
                        "{0:count=generic access} ({1}) through a pointer "
                        "{2:select=of unknown address space|that was loaded "
                        "from memory|that may be to shared memory}{3}"));
GESTELL_MESSAGE(ByteAtATime,
                Wording("byte-at-a-time",
                        "memory is {0:select=copied|filled} a byte at a time: "
                        "{1:count=one-byte store}{2}"));

// Arithmetic.
GESTELL_MESSAGE(
    Unfused,
    Wording("unfused",
            "{0:count=addition} ({1}) {2:select=each take|takes} a product "
            "({3}) without fusing with it{4}{5:select=|; the source asks for "
            "each to be rounded|; the product is computed once, before the "
            "loop|; the product has other uses too}"));
GESTELL_MESSAGE(
    InDouble,
    Wording("in-double",
            "{0:select=single-precision work runs in double precision|float "
            "data is mixed with doubles}: {1:count=FP64 instruction} and "
            "{2:count=conversion}{3}"));
GESTELL_MESSAGE(DivisionTakes,
                Wording("division-takes",
                        "{0} takes {1:count=instruction}{2:select=| and a "
                        "subroutine}{3}, {4} of the kernel's work"));
GESTELL_MESSAGE(FloatDivision,
                Wording("float-division",
                        "exact {0:select=float|double} division"));
GESTELL_MESSAGE(IntegerDivision,
                Wording("integer-division",
                        "{0}-bit integer division by a run-time value"));
GESTELL_MESSAGE(
    LongSequence,
    Wording("long-sequence",
            "{0}: {1:count=instruction}, {2} of the kernel's work"));
GESTELL_MESSAGE(
    LongDivision,
    Wording("long-division",
            "a 128-bit division runs as a loop, one bit in each trip"));
GESTELL_MESSAGE(
    RegisterArray,
    Wording("register-array",
            "a run-time index into an array in registers tests each element"));
GESTELL_MESSAGE(WideArithmetic,
                Wording("wide-arithmetic",
                        "128-bit arithmetic runs in 32-bit pieces"));
GESTELL_MESSAGE(FullPrecision,
                Wording("full-precision", "{0} is computed to full precision"));
GESTELL_MESSAGE(EmulatedType,
                Wording("emulated-type",
                        "{0} is emulated with integer instructions on {1}"));
GESTELL_MESSAGE(NoInstruction,
                Wording("no-instruction",
                        "{0} has no instruction of its own on {1}"));

// Overhead and control flow.
GESTELL_MESSAGE(ComputeAddresses,
                Wording("compute-addresses",
                        "{0} of {1:count=instruction}{2} compute addresses, "
                        "for {3:count=access}"));
GESTELL_MESSAGE(
    OnlyCopy,
    Wording("only-copy",
            "{0} of {1:count=instruction}{2} only copy a register{3:select=|; "
            "they hand values on to the next trip|; they line values up for a "
            "wide store or a matrix instruction|}"));
GESTELL_MESSAGE(
    TakeTurns,
    Wording("take-turns",
            "{0:select=|where their data differs, }lanes of a warp run "
            "{1:select=both sides of this branch|two copies of the same code} "
            "in turn: about {2} and {3} instructions"));
GESTELL_MESSAGE(
    Retries,
    Wording(
        "retries",
        "an atomic update{0:select=| of shared memory} retries a "
        "compare-and-swap ({1}) in a loop of {2:count=instruction}{3:select=|, "
        "with a memory fence in each try}"));
GESTELL_MESSAGE(Calls, Wording("calls", "{0:count=call} {1}{2}{3}"));
GESTELL_MESSAGE(CalleeRuns, Wording("callee-runs",
                                    "; it runs about {0:count=instruction}"));
GESTELL_MESSAGE(ToFunction, Wording("to-function", "to {0}"));
GESTELL_MESSAGE(ThroughPointer,
                Wording("through-pointer", "through a pointer"));
GESTELL_MESSAGE(ToItself, Wording("to-itself", "from {0} to itself"));
GESTELL_MESSAGE(IntoLibrary,
                Wording("into-library", "into the maths library ({0})"));
GESTELL_MESSAGE(ToOtherFile,
                Wording("to-other-file", "to {0}, in another file"));

// Tensor cores.
GESTELL_MESSAGE(Products,
                Wording("products", "{0} {1:join= and }{2}, fed {3}{4}"));
GESTELL_MESSAGE(FedByDescriptors, Wording("fed-by-descriptors",
                                          "from shared memory by descriptors"));
GESTELL_MESSAGE(FedFromRegisters,
                Wording("fed-from-registers", "from registers"));
GESTELL_MESSAGE(FedByLoads, Wording("fed-by-loads", "by {0} {1:join= and }"));
GESTELL_MESSAGE(Staging,
                Wording("staging",
                        "; shared memory is filled by {0:select=TMA|cp.async "
                        "(LDGSTS)|stores from registers (STS)}"));
GESTELL_MESSAGE(
    ScalarFed,
    Wording("scalar-fed",
            "{0:count=scalar load} ({1:join= and }) feed {2} {3}{4}"));
GESTELL_MESSAGE(OneAtATime,
                Wording("one-at-a-time", "{0} {1}{2} run one at a time{3}"));
GESTELL_MESSAGE(SerialisedFor, Wording("serialised-for",
                                       ": ptxas serialised them, for \"{0}\""));
GESTELL_MESSAGE(NoUnit,
                Wording("no-unit", "{0} has no unit for {1}: it runs as {2}"));
GESTELL_MESSAGE(Subroutine,
                Wording("subroutine", "a subroutine that emulates it"));
GESTELL_MESSAGE(ThroughHalves,
                Wording("through-halves", "conversions to FP16 and {0}"));

// Stalls.
GESTELL_MESSAGE(
    Chain,
    Wording(
        "chain",
        "the loads{0} form a chain: each needs the result of the one before"));
GESTELL_MESSAGE(Dependent,
                Wording("dependent", "{0:count=load} wait for one another{1}: "
                                     "one gives the address of the next"));
GESTELL_MESSAGE(LoneLoad,
                Wording("lone-load",
                        "one load is in flight{0}, and the trip waits for it"));
GESTELL_MESSAGE(FewWarps, Wording("few-warps",
                                  "only {0} of {1} warps are resident to hide "
                                  "the wait for {2:count=load}{3}: {4}"));
GESTELL_MESSAGE(
    BlockTakes,
    Wording("block-takes",
            "a block of {0} threads takes {1} bytes of shared memory"));
GESTELL_MESSAGE(BlockHas, Wording("block-has", "a block has {0} threads"));
GESTELL_MESSAGE(
    NeedlessBarrier,
    Wording("needless-barrier",
            "a barrier{0} orders nothing that the loop's threads share"));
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

// query
GESTELL_MESSAGE(AskedAboutOne, Wording("asked-about-one", "{0} at {1}"));
GESTELL_MESSAGE(AskedAboutAll,
                Wording("asked-about-all", "{0} {1} instructions"));

} // namespace gestell::finding

#endif
