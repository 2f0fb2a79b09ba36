// What the author can do about a finding, where no edit was verified. Each row
// is one thing to try, so that one that an experiment refuted can be left out.

#ifndef GESTELL_WORDING_ADVICE_H
#define GESTELL_WORDING_ADVICE_H

#include "gestell/Wording/Message.h"

namespace gestell::advice {

// Any kind.
GESTELL_MESSAGE(Either, Wording("either", "{0:join=, or }"));
GESTELL_MESSAGE(NoneNeeded, Wording("none-needed", "none needed"));
GESTELL_MESSAGE(
    AlreadyDone,
    Wording("already-done",
            "none is known; the source already does what usually helps"));
GESTELL_MESSAGE(
    NoneKnown,
    Wording("none-known",
            "none is known; the edits that were tried did not help"));
GESTELL_MESSAGE(
    ReportPass,
    Wording("report-pass",
            "the source does not ask for this: build without {pass} if "
            "the proof's price is worth it, and report it with --reduce"));
GESTELL_MESSAGE(ReportCompiler,
                Wording("report-compiler",
                        "the source does not ask for this: report it to the "
                        "compiler's authors, with --reduce"));
GESTELL_MESSAGE(
    KeepBranch,
    Wording("keep-branch",
            "mark the condition as unlikely with __builtin_expect, which "
            "keeps the branch")
        .inIR("give the branch weights (!prof) that make it unlikely, "
              "which keeps it")
        .inMlir("give the branch weights that make it unlikely, which "
                "keeps it"));
GESTELL_MESSAGE(
    CallApproximate,
    Wording("call-approximate",
            "call the approximate intrinsic by name, such as __fdividef() "
            "or __powf()")
        .inIR("call the approximate NVVM intrinsic by name, or LLVM's "
              "own with the afn flag")
        .inMlir("use the approximate NVVM operation by name")
        .caveat("results can differ in the last bits"));

// Registers.
GESTELL_MESSAGE(AllowRegisters,
                Wording("allow-registers",
                        "allow more than {0} registers (__launch_bounds__, "
                        "-maxrregcount)")
                    .inTriton("use more warps or a smaller tile, or raise "
                              "maxnreg if you set it to {0}")
                    .inMlir("allow more than {0} registers, with a smaller "
                            "known_block_size")
                    .inIR("allow more than {0} registers (\"nvvm.maxntid\", "
                          "\"nvvm.minctasm\", \"nvvm.maxnreg\")"));
GESTELL_MESSAGE(
    RaiseSetMaxRegisters,
    Wording("raise-set-max-registers",
            "raise the setmaxnreg{0:at} to {1} or more, and lower that of "
            "the other warps to match"));
GESTELL_MESSAGE(FewerLiveValues,
                Wording("fewer-live-values", "keep fewer values live at once"));
GESTELL_MESSAGE(
    SmallerTile,
    Wording("smaller-tile",
            "keep fewer values live at once: use a smaller tile for each "
            "thread"));
GESTELL_MESSAGE(UnrollLess, Wording("unroll-less", "unroll less"));
GESTELL_MESSAGE(FewerAccumulators,
                Wording("fewer-accumulators",
                        "if the kernel waits on memory, give each thread fewer "
                        "accumulators"));
GESTELL_MESSAGE(ComputeAtUse,
                Wording("compute-at-use",
                        "read or compute values where they are used"));
GESTELL_MESSAGE(CapRegisters,
                Wording("cap-registers", "ask for __launch_bounds__({0}, {1})")
                    .inMlir("unroll less")
                    .inIR("ask for \"nvvm.maxntid\"=\"{0}\" and "
                          "\"nvvm.minctasm\"=\"{1}\""));

// Loops and calls.
GESTELL_MESSAGE(UnrollInFull,
                Wording("unroll-in-full", "put #pragma unroll on {0:loop}")
                    .inMlir("unroll {0:loop} in full")
                    .inIR("give {0:loop} llvm.loop.unroll.full"));
GESTELL_MESSAGE(
    SmallerLoop,
    Wording("smaller-loop",
            "split {0:loop}: it is too large to unroll even on request"));
GESTELL_MESSAGE(
    ConstantLength,
    Wording("constant-length",
            "give {0:loop} a constant length, so that it can be unrolled"));
GESTELL_MESSAGE(KeepRolled,
                Wording("keep-rolled", "put #pragma unroll 1 on {0:loop}")
                    .inMlir("do not unroll {0:loop}")
                    .inIR("give {0:loop} llvm.loop.unroll.disable"));
GESTELL_MESSAGE(Inline,
                Wording("inline",
                        "inline it: __forceinline__, and no __noinline__")
                    .inMlir("run the inline pass first")
                    .inIR("give it alwaysinline, and no noinline"));
GESTELL_MESSAGE(InlineCallee,
                Wording("inline-callee", "mark {0:function} __forceinline__")
                    .inMlir("run the inline pass first")
                    .inIR("give {0:function} alwaysinline"));
GESTELL_MESSAGE(
    InlineLambda,
    Wording("inline-lambda",
            "put __attribute__((always_inline)) after the parameters of "
            "the lambda{0:at}")
        .inIR("give the function{0:at} alwaysinline"));
GESTELL_MESSAGE(AllowInlining,
                Wording("allow-inlining", "take __noinline__ off {0:function}")
                    .inMlir("take no_inline off {0:function}")
                    .inIR("take noinline off {0:function}"));
GESTELL_MESSAGE(RunPass, Wording("run-pass", "add {0} to the pipeline"));
GESTELL_MESSAGE(
    ChooseStatically,
    Wording("choose-statically",
            "choose the function at compile time (a template argument), "
            "or with a switch over direct calls"));
GESTELL_MESSAGE(WriteAsLoop,
                Wording("write-as-loop", "write the recursion as a loop"));
GESTELL_MESSAGE(
    CheaperFunction,
    Wording("cheaper-function",
            "use the float function, or a cheaper formula, if it is "
            "precise enough"));
GESTELL_MESSAGE(
    AllocateBefore,
    Wording("allocate-before",
            "allocate one buffer before the launch, and give each thread "
            "a part of it"));
GESTELL_MESSAGE(DropPrintf,
                Wording("drop-printf",
                        "leave it out of the builds that are timed"));
GESTELL_MESSAGE(DefineInHeader,
                Wording("define-in-header",
                        "define it in a header, or link with -dlto"));

// Local memory.
GESTELL_MESSAGE(InlineForFrame, Wording("inline-for-frame",
                                        "inline the callee (__forceinline__)")
                                    .inMlir("inline the callee")
                                    .inIR("inline the callee (alwaysinline)"));
GESTELL_MESSAGE(PassByValue,
                Wording("pass-by-value", "pass the data by value"));
GESTELL_MESSAGE(
    NoAddress, Wording("no-address",
                       "do not take the variable's address or make it volatile")
                   .presumesSource());
GESTELL_MESSAGE(ConstantIndices,
                Wording("constant-indices", "make every index a constant")
                    .presumesSource());
GESTELL_MESSAGE(
    UnrollIndexing,
    Wording("unroll-indexing",
            "make every index a constant (#pragma unroll on the loops "
            "that index it)")
        .inMlir("unroll the loops that index the buffer, so that every "
                "index is a constant")
        .inIR("unroll the loops that index it, so that every index is a "
              "constant")
        .presumesSource());
GESTELL_MESSAGE(KeepLess,
                Wording("keep-less",
                        "it is too large for registers and shared memory; "
                        "compute its values again, or work in shorter pieces"));
GESTELL_MESSAGE(UseSharedMemory,
                Wording("use-shared-memory", "keep the array in shared memory")
                    .inMlir("keep it in workgroup memory"));
GESTELL_MESSAGE(
    ChooseValues,
    Wording("choose-values",
            "choose between the values, field by field, and not between "
            "the objects"));
GESTELL_MESSAGE(SelectLanes,
                Wording("select-lanes",
                        "pick the element with selects over constant indices"));
GESTELL_MESSAGE(
    GridConstant,
    Wording("grid-constant",
            "declare the parameter const __grid_constant__, and do not "
            "write to it")
        .inIR("give the parameter \"nvvm.grid_constant\"")
        .inMlir("give the parameter nvvm.grid_constant"));

// Widths.
GESTELL_MESSAGE(
    StoreWhole,
    Wording("store-whole",
            "store all {0} bytes, from a value that the compiler cannot "
            "tell is unchanged or unset"));
GESTELL_MESSAGE(
    MoveAsVector,
    Wording("move-as-vector",
            "move the {0} bytes as one value of a type that is aligned to "
            "{0}{1:select=|, under one condition}")
        .inTriton("make the pointer, the strides and the mask's bound "
                  "multiples of 16")
        .inMlir("move the {0} bytes with one unmasked vector.load or "
                "vector.store that states its alignment")
        .presumesSource());
GESTELL_MESSAGE(
    StateAlignment,
    Wording("state-alignment",
            "state that the data is aligned to {0} bytes, by its type or "
            "with __builtin_assume_aligned")
        .inMlir("give the operation {{alignment = {0}}")
        .inIR("give the access align {0}")
        .caveat("the data must be so aligned"));
GESTELL_MESSAGE(
    UnmaskedAccess,
    Wording("unmasked-access",
            "move the run with one access that has no mask, and handle "
            "the edge apart"));
GESTELL_MESSAGE(
    KeepTogether,
    Wording("keep-together",
            "do the accesses one after another, with no call or inline "
            "PTX between them"));
GESTELL_MESSAGE(
    CopyByFields,
    Wording("copy-by-fields", "copy each field by name, the unchanged ones too")
        .inIR("load and store a vector type, in place of the memcpy"));
GESTELL_MESSAGE(
    UseStructOfScalars,
    Wording("use-struct-of-scalars",
            "load the data as a struct of scalars, such as uint4, and not "
            "as a vector that is then taken apart"));
GESTELL_MESSAGE(
    LoadBeforeCondition,
    Wording("load-before-condition",
            "use every field before the condition, or replace the branch "
            "with a select"));
GESTELL_MESSAGE(
    MoveWide,
    Wording("move-wide",
            "{0:select=copy|store} in the widest type that the alignment "
            "allows (int4 for 16 bytes), in a loop that is not unrolled "
            "into one {0:select=memcpy|memset}")
        .inMlir("move the data with vector.load and vector.store, and "
                "state their alignment"));
GESTELL_MESSAGE(LaunchAliases,
                Wording("launch-aliases",
                        "a launch passes one buffer as both {0} and {1}, so "
                        "__restrict__ would be wrong: keep in a variable what "
                        "one trip writes and the next reads, or give that "
                        "launch a kernel of its own"));
GESTELL_MESSAGE(LaunchMisaligns,
                Wording("launch-misaligns",
                        "a launch passes {0} at an address that is not aligned "
                        "to {1} bytes: align that first"));
GESTELL_MESSAGE(RowOverrun,
                Wording("row-overrun",
                        "an index of {0} can run from one row into the next, "
                        "so padding would change the results: index it by row "
                        "and column first"));
GESTELL_MESSAGE(UseRestrict,
                Wording("use-restrict", "mark the pointers __restrict__")
                    .inIR("mark the pointers noalias")
                    .inMlir("give the pointers llvm.noalias"));
GESTELL_MESSAGE(ReadBeforeWriting,
                Wording("read-before-writing",
                        "read the values of several trips before writing any"));
GESTELL_MESSAGE(ReadTogether,
                Wording("read-together",
                        "do all the reads before the first write"));

// Lanes.
GESTELL_MESSAGE(UnitStride,
                Wording("unit-stride",
                        "pass a stride of one element, or pack the data first")
                    .presumesSource());
GESTELL_MESSAGE(
    GiveBlock,
    Wording("give-block",
            "give the real block with --block, and let threadIdx.x run "
            "along the rows")
        .presumesSource());
GESTELL_MESSAGE(
    RunAlongRows,
    Wording("run-along-rows",
            "let threadIdx.x run along the rows: swap the indices, store "
            "the array transposed, or pass a tile through shared memory")
        .inTriton("let the last axis of the tile run along the rows")
        .presumesSource());
GESTELL_MESSAGE(
    SeparateFields,
    Wording("separate-fields",
            "let neighbouring lanes touch neighbouring elements: keep "
            "each field in an array of its own")
        .presumesSource());
GESTELL_MESSAGE(
    NeighbouringWords,
    Wording("neighbouring-words",
            "let neighbouring lanes use neighbouring words; no padding or "
            "XOR swizzle of the rows is enough here")
        .presumesSource());
GESTELL_MESSAGE(
    PadRows,
    Wording("pad-rows",
            "pad each row of {0} bytes to {1}: the same lanes then take "
            "{2:count=wavefront}{3:select=, but another access to the "
            "tile must change with it|}")
        .presumesSource());
GESTELL_MESSAGE(
    Swizzle, Wording("swizzle",
                     "in each row of {0} bytes, XOR the index of the {1}-byte "
                     "chunk with row % {2}: the same lanes then take "
                     "{3:count=wavefront}{4:select=, but another access to the "
                     "tile must change with it|}")
                 .presumesSource());

// Address spaces.
GESTELL_MESSAGE(
    OneAddressSpace,
    Wording("one-address-space",
            "keep each pointer in one address space: index the shared "
            "array itself, and do not mix its pointers with others or "
            "store them")
        .inMlir("keep each memref in one memory space")
        .presumesSource());
GESTELL_MESSAGE(
    StateAddressSpace,
    Wording("state-address-space",
            "state the address space before the access: "
            "__builtin_assume(__isGlobal(p)), or __ldg(p) for read-only "
            "data")
        .inMlir("keep each memref in one memory space")
        .inIR("cast the pointer to its address space before the access"));
GESTELL_MESSAGE(
    OneArray,
    Wording("one-array",
            "keep the buffers in one array, and compute the pointer from "
            "an index"));

// Arithmetic.
GESTELL_MESSAGE(
    AllowRounding,
    Wording("allow-rounding",
            "if separate rounding is not needed, write * and +, or fmaf()")
        .inMlir("use math.fma")
        .inIR("call llvm.fma")
        .caveat("an FMA rounds once, so results can differ in the last "
                "bit"));
GESTELL_MESSAGE(
    FuseByName,
    Wording("fuse-by-name",
            "write the fused operation by name: fmaf(), fma() or __hfma()")
        .inMlir("use math.fma")
        .inIR("call llvm.fma")
        .caveat("an FMA rounds once, so results can differ in the last "
                "bit"));
GESTELL_MESSAGE(
    AllowContraction,
    Wording("allow-contraction",
            "allow contraction (-ffp-contract=fast, and no pragma that "
            "turns it off), or write fmaf()")
        .inMlir("give both operations fastmath<contract>, or use math.fma")
        .inIR("give both instructions the contract flag")
        .caveat("an FMA rounds once, so results can differ in the last "
                "bit"));
GESTELL_MESSAGE(FusingSavesNothing,
                Wording("fusing-saves-nothing",
                        "none needed: fusing would not save an instruction"));
GESTELL_MESSAGE(
    FloatThroughout,
    Wording("float-throughout",
            "use float throughout, if its precision is enough")
        .caveat("intermediate results are rounded to single precision")
        .presumesSource());
GESTELL_MESSAGE(
    CastConstant,
    Wording("cast-constant", "{0} is a double: write (float){0}")
        .caveat("intermediate results are rounded to single precision")
        .presumesSource());
GESTELL_MESSAGE(
    FloatLiteral,
    Wording("float-literal", "{0} is a double: write {0}f")
        .inMlir("compute in f32, with no arith.extf")
        .inIR("compute in float, with no fpext")
        .caveat("intermediate results are rounded to single precision")
        .presumesSource());
GESTELL_MESSAGE(
    FloatFunction,
    Wording("float-function", "call {0}f, with float arguments")
        .inMlir("compute in f32, with no arith.extf")
        .caveat("intermediate results are rounded to single precision")
        .presumesSource());
GESTELL_MESSAGE(
    FloatForms,
    Wording("float-forms",
            "give each literal an f suffix, and call the float forms of "
            "maths functions")
        .inMlir("compute in f32, with no arith.extf")
        .inIR("compute in float, with no fpext")
        .caveat("intermediate results are rounded to single precision")
        .presumesSource());
GESTELL_MESSAGE(Reciprocal,
                Wording("reciprocal",
                        "compute the reciprocal once, and multiply by it")
                    .caveat("results can differ in the last bits")
                    .presumesSource());
GESTELL_MESSAGE(FewerDoubleDivisions,
                Wording("fewer-double-divisions",
                        "combine the divisions, or divide in single precision")
                    .caveat("results can differ in the last bits")
                    .presumesSource());
GESTELL_MESSAGE(
    FastDivision,
    Wording("fast-division",
            "use __fdividef(), if 2 units in the last place are enough")
        .inMlir("give arith.divf fastmath<afn>, if 2 units in the last "
                "place are enough")
        .inIR("give the fdiv the afn flag, if 2 units in the last place "
              "are enough")
        .caveat("results can differ in the last bits")
        .presumesSource());
GESTELL_MESSAGE(
    NarrowDivision,
    Wording("narrow-division",
            "divide 32-bit values where they fit, or make the divisor a "
            "compile-time constant")
        .presumesSource());
GESTELL_MESSAGE(
    ConstantDivisor,
    Wording("constant-divisor",
            "make the divisor a compile-time constant or a shift, or "
            "precompute a multiplier for it on the host")
        .presumesSource());
GESTELL_MESSAGE(DivideInLimbs,
                Wording("divide-in-limbs",
                        "divide in 32-bit or 64-bit limbs, or multiply by a "
                        "precomputed reciprocal"));
GESTELL_MESSAGE(PowerAsProduct,
                Wording("power-as-product",
                        "write the power as a product, or as sqrtf()"));
GESTELL_MESSAGE(
    CheaperFormula,
    Wording("cheaper-formula",
            "use an intrinsic or a cheaper formula, if it is precise "
            "enough"));
GESTELL_MESSAGE(
    NativeConversion,
    Wording("native-conversion",
            "compute in float or half and convert once, or use a form "
            "that this GPU converts natively"));
GESTELL_MESSAGE(NativeOperations,
                Wording("native-operations",
                        "use a narrower type, or operations that the GPU has"));
GESTELL_MESSAGE(
    NarrowerType,
    Wording("narrower-type",
            "use a narrower type where the values fit; a 64-bit division "
            "by a constant takes such a product too")
        .presumesSource());

// Overhead.
GESTELL_MESSAGE(
    StepPointer,
    Wording("step-pointer",
            "compute a pointer before the loop and step it, in place of "
            "building each index anew")
        .presumesSource());
GESTELL_MESSAGE(
    IndexByConstants,
    Wording("index-by-constants",
            "index one pointer by constants: an unsigned index may wrap, "
            "so each access needs an address of its own")
        .presumesSource());
GESTELL_MESSAGE(
    UnrollRotation,
    Wording("unroll-rotation",
            "unroll the loop by the length of the rotation, so that each "
            "value stays in its register"));
GESTELL_MESSAGE(
    KeepOperandOrder,
    Wording("keep-operand-order",
            "keep the values in the order in which the instruction takes "
            "them"));
GESTELL_MESSAGE(OneVariable,
                Wording("one-variable",
                        "keep each value in one variable on all paths")
                    .presumesSource());

// Divergence.
GESTELL_MESSAGE(
    OneCopy,
    Wording("one-copy",
            "keep one copy of the code, and select only the values that "
            "differ")
        .presumesSource());
GESTELL_MESSAGE(
    GroupItems,
    Wording("group-items",
            "sort or group the items so that a warp's 32 take one side"));
GESTELL_MESSAGE(UniformBranch,
                Wording("uniform-branch",
                        "branch on something that a whole warp shares, such as "
                        "threadIdx.x / 32 or the block's index"));

// Atomics.
GESTELL_MESSAGE(
    SumInWarp,
    Wording("sum-in-warp",
            "shared memory adds only 32-bit integers natively: sum within "
            "the warp first, or add in fixed point"));
GESTELL_MESSAGE(
    NativeAdd,
    Wording("native-add",
            "call atomicAdd(), with the negated value to subtract: it is "
            "one instruction")
        .inMlir("use memref.atomic_rmw addf, with the negated value to "
                "subtract")
        .inIR("use atomicrmw fadd, with the negated value to subtract"));
GESTELL_MESSAGE(
    IntegerExtreme,
    Wording("integer-extreme",
            "call atomicMax() or atomicMin() on the bits as an integer, "
            "which orders non-negative floats")
        .inMlir("use memref.atomic_rmw maxs or mins on the bits as an "
                "integer, which orders non-negative floats")
        .inIR("use atomicrmw max or min on the bits as an integer, "
              "which orders non-negative floats"));
GESTELL_MESSAGE(
    AddPair, Wording("add-pair",
                     "add an aligned pair with atomicAdd(__half2 *), or sum in "
                     "float"));
GESTELL_MESSAGE(
    WholeWord,
    Wording("whole-word",
            "keep the value in a 32-bit word, which has native atomics"));
GESTELL_MESSAGE(
    CombineInWarp,
    Wording("combine-in-warp",
            "use a native atomic, or combine the values of a warp first, "
            "so that one lane updates memory"));

// Tensor cores.
GESTELL_MESSAGE(FullRateInstruction,
                Wording("full-rate-instruction",
                        "only {0} reaches this GPU's full rate"));
GESTELL_MESSAGE(
    LoadMatrix,
    Wording("load-matrix",
            "read the fragments with ldmatrix, which fills four registers "
            "at once"));
GESTELL_MESSAGE(
    StageTiles,
    Wording("stage-tiles",
            "stage the tiles in shared memory with 16-byte copies, and "
            "read the fragments with ldmatrix"));
GESTELL_MESSAGE(
    RemoveCall,
    Wording("remove-call",
            "remove the {0:select=call|printf|assert}{1:at}: ptxas keeps "
            "no wgmma in flight in a kernel that calls a "
            "function{0:select=||; __trap() is no call}"));
GESTELL_MESSAGE(
    BatchWgmma,
    Wording("batch-wgmma",
            "issue several wgmma, then commit and wait once; touch no "
            "accumulator in between")
        .inTriton("use a tile whose accumulator fits in the registers, and "
                  "touch it only with tl.dot inside the loop"));
GESTELL_MESSAGE(
    NativeShape,
    Wording("native-shape",
            "use a shape and a type that this GPU has: m16n8k16 for half, "
            "m16n8k32 for 8-bit integers"));
GESTELL_MESSAGE(
    ReachFp8Units,
    Wording("reach-fp8-units",
            "reach the FP8 units with wgmma (sm_90a) or tcgen05.mma "
            "(sm_100a), or convert each tile once"));

// Stalls.
GESTELL_MESSAGE(
    SeveralChains,
    Wording("several-chains",
            "follow several chains in each thread, or lay the data out so "
            "that addresses can be computed")
        .presumesSource());
GESTELL_MESSAGE(
    IndicesFirst,
    Wording("indices-first",
            "read the indices of several trips first, then their data")
        .presumesSource());
GESTELL_MESSAGE(
    UnrollMore,
    Wording("unroll-more",
            "unroll the loop, so that several trips wait together"));
GESTELL_MESSAGE(LargerBlocks,
                Wording("larger-blocks",
                        "use larger blocks{0:select=| or less shared memory}"));
GESTELL_MESSAGE(
    PinPrefetch,
    Wording("pin-prefetch",
            "read ahead with a volatile access or __ldg(), which no pass "
            "merges with the first read")
        .inIR("make the load ahead volatile, so that no pass merges it "
              "with the first"));
GESTELL_MESSAGE(
    DropBarrier,
    Wording("drop-barrier",
            "take the barrier out of the loop; code before or after the "
            "loop may still need one")
        .caveat("different pointer parameters must not overlap"));

GESTELL_MESSAGE(UnrollBy,
                Wording("unroll-by", "put #pragma unroll {0} on the loop")
                    .inIR("give the loop an llvm.loop.unroll.count of {0}")
                    .inMlir("unroll the loop by {0}"));
GESTELL_MESSAGE(CountableLoop, Wording("countable-loop",
                                       "compute the number of trips before the "
                                       "loop, count up to that, and unroll"));
GESTELL_MESSAGE(ReadAllFirst, Wording("read-all-first",
                                      "read all the values first, each under "
                                      "its own condition, and then use them"));

// Aliasing.
GESTELL_MESSAGE(
    KeepInVariable,
    Wording("keep-in-variable",
            "keep the values in local variables while the loop runs")
        .caveat("the loop's stores must not overlap what it reads"));
GESTELL_MESSAGE(RestrictParameters,
                Wording("restrict-parameters",
                        "pass the pointers to the kernel as __restrict__ "
                        "parameters, or read through __ldg()"));

// The strength of atomics, and contention.
GESTELL_MESSAGE(RelaxAtomic,
                Wording("relax-atomic",
                        "name the order that it needs, such as "
                        "cuda::memory_order_relaxed, and the scope")
                    .inIR("give it the order that it needs, such as monotonic, "
                          "and a syncscope")
                    .inMlir("give it the order that it needs, such as "
                            "monotonic, and a syncscope")
                    .caveat("a relaxed atomic orders no other access"));
GESTELL_MESSAGE(ScopedSwap,
                Wording("scoped-swap",
                        "call atomicCAS_system(), or atomicCAS_block() on "
                        "shared memory, which clang compiles with no fence")
                    .caveat("as under nvcc, it then orders no other access, so "
                            "a lock needs __threadfence()"));
GESTELL_MESSAGE(
    CombineLanes,
    Wording("combine-lanes", "combine the values of the lanes with shuffles, "
                             "and let one lane do the atomic")
        .caveat("floating-point sums are then rounded in another order"));

// Needless work.
GESTELL_MESSAGE(ComputeUnderBranch,
                Wording("compute-under-branch",
                        "if whole warps seldom want it, compute it under a "
                        "branch that is marked as unlikely"));
GESTELL_MESSAGE(WordArithmetic,
                Wording("word-arithmetic",
                        "write it as arithmetic on the whole word, with masks "
                        "between the lanes, or compile this file with nvcc"));
GESTELL_MESSAGE(CallBitIntrinsic,
                Wording("call-bit-intrinsic",
                        "call {0:select=__popc|__clz|__ffs}{1:select=|ll}()")
                    .inIR("call llvm.{0:select=ctpop|ctlz|cttz}")
                    .inMlir("use "
                            "{0:select=math.ctpop|math.ctlz|math.cttz}"));
GESTELL_MESSAGE(StayInOneType,
                Wording("stay-in-one-type",
                        "keep the value in one type, and round it with "
                        "truncf() or rintf() if it must be whole")
                    .caveat("values beyond the range of the other type are no "
                            "longer clamped or rounded"));
GESTELL_MESSAGE(
    ConvertByBits,
    Wording("convert-by-bits",
            "put each integer into the low bits of the float 8388608 with "
            "__byte_perm(), and subtract that number; bias signed ones first"));
GESTELL_MESSAGE(FloatCounter,
                Wording("float-counter",
                        "step a floating-point counter beside the integer one")
                    .caveat("a float counts exactly only up to 16777216"));
GESTELL_MESSAGE(FullMask,
                Wording("full-mask", "name all lanes in the mask, and give the "
                                     "size of the group as the width")
                    .caveat("all 32 lanes must then reach the call"));
GESTELL_MESSAGE(
    ShareWarpIndex,
    Wording("share-warp-index",
            "pass the index that steers the warp through __shfl_sync(~0u, "
            "index, 0), which tells ptxas that the lanes share it"));

} // namespace gestell::advice

#endif
