// Why another compile is faster, and what to do about it.

#ifndef GESTELL_WORDING_SEARCH_H
#define GESTELL_WORDING_SEARCH_H

#include "gestell/Wording/Message.h"

namespace gestell::search {

// The finding.
GESTELL_MESSAGE(Faster,
                Wording("faster", "the kernel would run {0}× as fast {1}{2}"));
GESTELL_MESSAGE(FasterWithNvcc,
                Wording("faster-with-nvcc",
                        "nvcc's compile would run {0}× as fast{1}"));
GESTELL_MESSAGE(OnSmallGrid,
                Wording("on-small-grid",
                        ", if its grid has only about {0} blocks; give the "
                        "real one with --grid or --launch"));
GESTELL_MESSAGE(RestsOnData,
                Wording("rests-on-data",
                        ", by an estimate that rests on made-up data"));
GESTELL_MESSAGE(RestsOnCache,
                Wording("rests-on-cache",
                        ", by an estimate that its uncoalesced accesses make "
                        "unsure"));
GESTELL_MESSAGE(Times,
                Wording("times", "estimated time {0} → {1} µs ({2}× as fast)"));
GESTELL_MESSAGE(OnTopOf, Wording("on-top-of", ", once it is compiled {0}"));

// What the unrollers did.
GESTELL_MESSAGE(NotInFull,
                Wording("not-in-full",
                        "{pass} did not unroll {0:loop} in full{1}"));
GESTELL_MESSAGE(OverThreshold,
                Wording("over-threshold",
                        ": that would exceed -unroll-threshold"));
GESTELL_MESSAGE(UnrolledTooMuch,
                Wording("unrolled-too-much", "{pass} unrolled {0:loop} {1}"));
GESTELL_MESSAGE(Copies, Wording("copies", "by {0}"));
GESTELL_MESSAGE(Wholly, Wording("wholly", "in full"));
GESTELL_MESSAGE(StoppedAtLimit,
                Wording("stopped-at-limit", "{pass} stopped at its limits"));
GESTELL_MESSAGE(ForbadeUnrolling,
                Wording("forbade-unrolling",
                        "{pass} marked the loops that it had seen as "
                        "nounroll, so ptxas may not unroll them further"));

// What others did.
GESTELL_MESSAGE(LeftCall,
                Wording("left-call", "{pass} left {0:function} a call"));
GESTELL_MESSAGE(MadeSlower,
                Wording("made-slower",
                        "{pass} changed the code{0:of}, and made it slower"));
GESTELL_MESSAGE(MadeSlowerElsewhere,
                Wording("made-slower-elsewhere",
                        "the code{0:of} is faster without {pass}, which did "
                        "not change it itself, so it may only have opened the "
                        "way for another"));
GESTELL_MESSAGE(PtxasRegisters,
                Wording("ptxas-registers",
                        "ptxas fitted the kernel into {0} registers, and on "
                        "this launch {1} serve it better"));
GESTELL_MESSAGE(PtxasSchedule,
                Wording("ptxas-schedule",
                        "ptxas makes faster code of the same PTX{0:at}"));
GESTELL_MESSAGE(StrongAtomics,
                Wording("strong-atomics",
                        "clang makes the atomics{0:at} sequentially consistent "
                        "and system-wide, where CUDA's are relaxed"));
GESTELL_MESSAGE(LongPointers,
                Wording("long-pointers",
                        "clang gives shared, constant and local memory 64-bit "
                        "addresses"));

// Where only nvcc is faster.
GESTELL_MESSAGE(HeaderExpands,
                Wording("header-expands",
                        "clang's headers spell out {1:function}{0:at} in code "
                        "that nvcc does without"));
GESTELL_MESSAGE(InFrontEndIR,
                Wording("in-front-end-ir",
                        "clang's IR has the costly operations{0:of} before "
                        "any pass, and no pass improves on them as nvcc does"));
GESTELL_MESSAGE(MadeCostlyCode,
                Wording("made-costly-code",
                        "{pass} made the costliest instructions{0:of}"));
GESTELL_MESSAGE(SpillsHere, Wording("spills-here",
                                    "ptxas spills registers in this compile"));

// How the two codes differ where the time goes.
GESTELL_MESSAGE(KeepsLoop,
                Wording("keeps-loop", "the faster code does without {0:loop}"));
GESTELL_MESSAGE(MoreInstructions,
                Wording("more-instructions",
                        "a warp runs {1} instructions{0}, and {2} in the "
                        "faster code; the rest are mostly {3}"));
GESTELL_MESSAGE(MoreAccesses,
                Wording("more-accesses",
                        "a warp makes {1} memory accesses{0}, and {2} in "
                        "the faster code"));
GESTELL_MESSAGE(NotReadOnly,
                Wording("not-read-only",
                        "only the faster code knows that the loads{0} are "
                        "of read-only data"));
GESTELL_MESSAGE(WaitsLonger,
                Wording("waits-longer",
                        "the time goes to waiting for loads{0}, more of which "
                        "overlap in the faster code"));
GESTELL_MESSAGE(InLoop, Wording("in-loop", " in {0:loop}"));

// Advice, where no edit was verified.
GESTELL_MESSAGE(UseFlags,
                Wording("use-flags", "compile with {0:join= }")
                    .caveat("a flag changes every kernel of the file"));
GESTELL_MESSAGE(UnrollBy,
                Wording("unroll-by", "put #pragma unroll {1} on {0:loop}")
                    .inMlir("unroll {0:loop} {1} times")
                    .inIR("give {0:loop} llvm.loop.unroll.count {1}"));
GESTELL_MESSAGE(UseNvcc,
                Wording("use-nvcc", "compile this kernel with nvcc, and report "
                                    "the difference to LLVM"));
GESTELL_MESSAGE(
    RelaxAtomics,
    Wording("relax-atomics",
            "use cuda::atomic_ref<T, cuda::thread_scope_device> with "
            "cuda::memory_order_relaxed")
        .inIR("make the atomics monotonic, with syncscope(\"device\")")
        .inMlir("make the atomics monotonic, with the device's scope")
        .caveat("the atomics then order no other access, as with nvcc"));

// Remarks.
GESTELL_MESSAGE(NoEstimate,
                Wording("no-estimate",
                        "{0} was not searched: its time cannot be estimated."));
GESTELL_MESSAGE(NothingToVary,
                Wording("nothing-to-vary",
                        "A binary cannot be compiled in other ways; give "
                        "--search its source, IR or PTX."));

} // namespace gestell::search

#endif
