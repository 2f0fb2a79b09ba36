// The edits of the source that Gestell compiles, each as a noun phrase.

#ifndef GESTELL_WORDING_EDITS_H
#define GESTELL_WORDING_EDITS_H

#include "gestell/Wording/Message.h"

namespace gestell::edit {

// Several at once.
GESTELL_MESSAGE(All, Wording("all", "{0:join=, and }"));

GESTELL_MESSAGE(Together, Wording("together", "the {0} fixes together"));

// Registers and loops.
GESTELL_MESSAGE(LaunchBounds,
                Wording("launch-bounds",
                        "__launch_bounds__({0}, {1}) at line {2}"));
GESTELL_MESSAGE(
    SmallerLaunchBounds,
    Wording("smaller-launch-bounds", "__launch_bounds__({0}, {1}) at line {2}")
        .caveat("a launch with more than {0} threads in a block then "
                "fails{3:select=| (that size was assumed)}"));
GESTELL_MESSAGE(MaxRegisters,
                Wording("max-registers", "__maxnreg__({0}) at line {1}")
                    .caveat("a launch with more than {2} threads in a block "
                            "may then fail"));
GESTELL_MESSAGE(UnrollPragma,
                Wording("unroll-pragma", "#pragma {0} on {1:loop}"));
GESTELL_MESSAGE(
    ForceInline,
    Wording("force-inline", "__forceinline__ on {0}")
        .caveat("each file that calls an inline function must see its "
                "definition"));
GESTELL_MESSAGE(ForceInlineLocal,
                Wording("force-inline-local", "__forceinline__ on {0}"));
GESTELL_MESSAGE(AlwaysInline,
                Wording("always-inline",
                        "__attribute__((always_inline)) on the lambda{0:at}"));

// Memory.
GESTELL_MESSAGE(Alignments, Wording("alignments", "{0}"));
GESTELL_MESSAGE(
    AlignedPointers,
    Wording("aligned-pointers", "{0}")
        .caveat("{1} must be aligned to {2} bytes (cudaMalloc's memory "
                "is)"));
GESTELL_MESSAGE(
    AlignedStructs,
    Wording("aligned-structs", "{0}")
        .caveat("{1} must be aligned to {2} bytes (cudaMalloc's memory "
                "is); a struct that holds this one may get another layout, on "
                "the host too"));
GESTELL_MESSAGE(AlignArray, Wording("align-array", "__align__({0}) on {1}"));
GESTELL_MESSAGE(Alignas, Wording("alignas", "alignas({0})"));
GESTELL_MESSAGE(AlignedAttribute,
                Wording("aligned-attribute", "__attribute__((aligned({0})))"));
GESTELL_MESSAGE(AlignStruct, Wording("align-struct", "{0} on struct {1}"));
GESTELL_MESSAGE(AssumeAligned, Wording("assume-aligned",
                                       "__builtin_assume_aligned({0}, {1})"));
GESTELL_MESSAGE(AlignOperations,
                Wording("align-operations", "{{alignment = {0}}{1:at}")
                    .caveat("each address must be aligned to {0} bytes"));
GESTELL_MESSAGE(CopyFields, Wording("copy-fields", "a copy by fields{0:at}"));
GESTELL_MESSAGE(
    RestrictOne,
    Wording("restrict-one", "__restrict__ on {0}")
        .caveat("what the kernel reaches through {0} must not overlap "
                "what it reaches through another pointer, unless it only "
                "reads both"));
GESTELL_MESSAGE(
    Restrict,
    Wording("restrict", "__restrict__ on {0}")
        .caveat("what the kernel reaches through each of them must not "
                "overlap what it reaches through another pointer, unless "
                "it only reads both"));
GESTELL_MESSAGE(
    ConstantParameters,
    Wording("constant-parameters", "const __grid_constant__ on {0}")
        .caveat("all threads then share the parameter, so none may write "
                "to it, even through a cast or a mutable member"));
GESTELL_MESSAGE(Padding,
                Wording("padding",
                        "{0:count=element} of padding in each row of {1}"));
GESTELL_MESSAGE(
    PaddingOnTrust,
    Wording("padding-on-trust",
            "{0:count=element} of padding in each row of {1}")
        .caveat("no index may run past the end of a row into the next"));
GESTELL_MESSAGE(Swizzling,
                Wording("swizzling", "an XOR swizzle of the indices of {0}"));
GESTELL_MESSAGE(
    SwizzlingOnTrust,
    Wording("swizzling-on-trust", "an XOR swizzle of the indices of {0}")
        .caveat("no index may run past the end of a row into the next"));

// Arithmetic.
GESTELL_MESSAGE(
    FloatConstants,
    Wording("float-constants", "{0}")
        .caveat("the constants and the intermediate results are rounded "
                "to single precision"));
GESTELL_MESSAGE(
    ManyFloatConstants,
    Wording("many-float-constants", "{0:count=constant} in single precision")
        .caveat("the constants and the intermediate results are rounded "
                "to single precision"));
GESTELL_MESSAGE(
    FusedCall,
    Wording("fused-call", "{0}(){1:at}")
        .caveat("an FMA rounds once, so results can differ in the last "
                "bit"));
GESTELL_MESSAGE(
    ContractOperations,
    Wording("contract-operations", "fastmath<contract>{0:at}")
        .caveat("an FMA rounds once, so results can differ in the last "
                "bit"));

GESTELL_MESSAGE(WordArithmetic,
                Wording("word-arithmetic",
                        "arithmetic on the whole word in place of {0}"));
GESTELL_MESSAGE(CountBits, Wording("count-bits", "{0}() in {1:loop}"));

// Branches and the ends of loops.
GESTELL_MESSAGE(SignedStep,
                Wording("signed-step", "a step of type int in {0:loop}")
                    .caveat("the index must not overflow"));
GESTELL_MESSAGE(
    Continue,
    Wording("continue", "continue in place of the break{0:at}")
        .caveat("once its condition holds, it must hold in all later trips"));
GESTELL_MESSAGE(
    Unlikely,
    Wording("unlikely", "__builtin_expect on the condition{0:at}")
        .caveat("it pays only if whole warps seldom meet the condition"));

// Read-only data, atomics and warps.
GESTELL_MESSAGE(ReadOnlyLoads,
                Wording("read-only-loads", "__ldg() on the reads of {0}")
                    .caveat("nothing may write to {0} while the kernel runs"));
GESTELL_MESSAGE(ScopedSwap,
                Wording("scoped-swap", "{0} in place of atomicCAS{1:at}")
                    .caveat("as under nvcc, it then orders no other access, so "
                            "a lock needs __threadfence()"));
GESTELL_MESSAGE(
    SumInWarp,
    Wording("sum-in-warp", "a sum within the warp before the atomicAdd{0:at}")
        .caveat("floating-point sums are rounded in another order"));
GESTELL_MESSAGE(ExactSumInWarp,
                Wording("exact-sum-in-warp",
                        "a sum within the warp before the atomicAdd{0:at}"));
GESTELL_MESSAGE(FullMask, Wording("full-mask", "a mask of all lanes{0:at}")
                              .caveat("all 32 lanes must reach the call"));

} // namespace gestell::edit

#endif
