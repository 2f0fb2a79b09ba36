// What a replay changed, and what came of it.

#ifndef GESTELL_WORDING_REPLAYS_H
#define GESTELL_WORDING_REPLAYS_H

#include "gestell/Wording/Message.h"

namespace gestell::replay {

// Lists.
GESTELL_MESSAGE(List, Wording("list", "{0:join=, }"));

// Changes.
GESTELL_MESSAGE(NoChange, Wording("no-change", "with no change"));
GESTELL_MESSAGE(Without, Wording("without", "without {0}"));
GESTELL_MESSAGE(OneRun, Wording("one-run", "run {1} of {0}"));
GESTELL_MESSAGE(WithUnrolledInFull, Wording("with-unrolled-in-full",
                                            "with {0:loop} unrolled in full"));
GESTELL_MESSAGE(WithUnrolledBy,
                Wording("with-unrolled-by", "with {0:loop} unrolled by {1}"));
GESTELL_MESSAGE(WithInlined,
                Wording("with-inlined", "with {0:function} inlined"));
GESTELL_MESSAGE(WithLlvmFlags, Wording("with-llvm-flags", "with {0:join= }"));
GESTELL_MESSAGE(WithPtxasFlags,
                Wording("with-ptxas-flags", "with ptxas {0:join= }"));
GESTELL_MESSAGE(WithEdit, Wording("with-edit", "with {0}"));
GESTELL_MESSAGE(WithKeptRolled,
                Wording("with-kept-rolled", "with {0:loop} kept rolled"));
GESTELL_MESSAGE(
    WithShortPointers,
    Wording("with-short-pointers",
            "with 32-bit addresses in shared, constant and local memory"));
GESTELL_MESSAGE(WithoutNoUnroll, Wording("without-nounroll",
                                         "without the PTX's nounroll pragmas"));
GESTELL_MESSAGE(WithRelaxedAtomics,
                Wording("with-relaxed-atomics", "with relaxed atomics")
                    .caveat("the atomics then order no other access"));
GESTELL_MESSAGE(WithNvcc, Wording("with-nvcc", "with nvcc"));

// Results.
GESTELL_MESSAGE(Goes, Wording("goes", "it goes"));
GESTELL_MESSAGE(RunsLess,
                Wording("runs-less",
                        "it runs only as often as the source has it"));
GESTELL_MESSAGE(WaitsLess,
                Wording("waits-less",
                        "the load starts well before its use again"));
GESTELL_MESSAGE(Remains, Wording("remains", "it remains"));
GESTELL_MESSAGE(WastesLess,
                Wording("wastes-less", "the accesses take under half as long"));
GESTELL_MESSAGE(NoCure, Wording("no-cure", "no cure"));
GESTELL_MESSAGE(NoGain, Wording("no-gain", "it gains too little"));
GESTELL_MESSAGE(HarmsOther,
                Wording("harms-other",
                        "{0}, which the edit reaches too, {1:select=gets "
                        "slower|spills more|loses precision|is gone}"));
GESTELL_MESSAGE(BreaksHost,
                Wording("breaks-host", "the host code fails to compile: {0}"));
GESTELL_MESSAGE(FixesClash, Wording("fixes-clash", "they edit the same text"));
GESTELL_MESSAGE(NoBetterTogether, Wording("no-better-together",
                                          "the best of them is faster alone"));
GESTELL_MESSAGE(YetNoFaster,
                Wording("yet-no-faster",
                        "; yet {0}, the kernel is no faster on this launch"));
GESTELL_MESSAGE(SameCode, Wording("same-code", "the SASS is the same"));
GESTELL_MESSAGE(Priced, Wording("priced", "{0}: {1}"));
GESTELL_MESSAGE(DoesNotCount,
                Wording("does-not-count", "the replay does not count: {0}"));

// Why one does not count.
GESTELL_MESSAGE(ToolSaid, Wording("tool-said", "{0}"));
GESTELL_MESSAGE(CompilerFailed,
                Wording("compiler-failed", "the compiler failed"));
GESTELL_MESSAGE(CompilerEnded, Wording("compiler-ended", "the compiler {0}"));
GESTELL_MESSAGE(LostWork,
                Wording("lost-work",
                        "the kernel lost its {0:select=stores|arithmetic}"));
GESTELL_MESSAGE(BaselineFailed, Wording("baseline-failed",
                                        "a replay with no change failed: {0}"));
GESTELL_MESSAGE(BaselineDiffers,
                Wording("baseline-differs",
                        "a replay with no change gave other SASS"));
GESTELL_MESSAGE(NoneCounts,
                Wording("none-counts",
                        "No experiment on the passes of {0} counts: {1}."));

// Prices.
GESTELL_MESSAGE(Estimated, Wording("estimated", "estimated time {0} → {1} µs"));
GESTELL_MESSAGE(Spills, Wording("spills", "spills {0} → {1} bytes"));
GESTELL_MESSAGE(Stack, Wording("stack", "stack {0} → {1} bytes"));
GESTELL_MESSAGE(Flagged,
                Wording("flagged", "instructions that show it {0} → {1}"));
GESTELL_MESSAGE(Registers, Wording("registers", "registers {0} → {1}"));
GESTELL_MESSAGE(Occupancy, Wording("occupancy", "occupancy {0}% → {1}%"));
GESTELL_MESSAGE(LoopLength,
                Wording("loop-length", "loop {0} → {1} instructions"));
GESTELL_MESSAGE(KernelLength,
                Wording("kernel-length", "kernel {0} → {1} instructions"));
GESTELL_MESSAGE(NewWarning, Wording("new-warning", "a new {0} warning"));

} // namespace gestell::replay

#endif
