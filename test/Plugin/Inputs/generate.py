"""Makes random kernels and random pass pipelines from a seed."""

from random import Random

# Enough of CUDA for clang to compile these with no toolkit.
PRELUDE = """\
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
struct __attribute__((aligned(16))) Quad { float x, y, z, w; };
"""

FUNCTION_PASSES = """sroa mem2reg early-cse early-cse<memssa> instcombine<no-verify-fixpoint>
aggressive-instcombine instsimplify simplifycfg simplifycfg<hoist-common-insts;sink-common-insts>
gvn gvn-hoist gvn-sink sccp dse adce bdce reassociate jump-threading correlated-propagation
memcpyopt mldst-motion sink speculative-execution tailcallelim loop-unroll<runtime;partial>
loop-vectorize slp-vectorizer vector-combine load-store-vectorizer infer-address-spaces
infer-alignment slsr nary-reassociate separate-const-offset-from-gep div-rem-pairs lower-switch
break-crit-edges loop-sink scalarizer reg2mem callsite-splitting loop-distribute"""
LOOP_PASSES = (
    """licm loop-rotate simple-loop-unswitch<nontrivial> loop-simplifycfg loop-instsimplify"""
)
PLAIN_LOOP_PASSES = "indvars loop-idiom loop-deletion loop-unroll-full loop-reduce loop-rotate"
MODULE_PASSES = """cgscc(inline) cgscc(argpromotion) cgscc(inline,function(sroa,instsimplify))
cgscc(function-attrs) always-inline globalopt globaldce ipsccp deadargelim mergefunc
default<O1> default<O2> default<O3> default<Oz>"""


class KernelWriter:
    """Writes CUDA with loops, branches, calls, local arrays and shared memory."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.indices = ["t", "n"]
        self.helpers = 0

    def index(self, depth: int = 2) -> str:
        pick = self.random.choice
        if depth == 0:
            return pick([*self.indices, str(self.random.randrange(1, 9))])
        left, right = self.index(depth - 1), self.index(self.random.randrange(depth))
        return pick([left, f"({left} {pick('++-*&^')} {right})", f"({left} {pick('/%')} n)"])

    def place(self) -> str:
        i = self.index(1)
        return self.random.choice(
            ["a", "b", f"p[{i}]", f"q[{i}]", f"local[{i} & 7]", f"tile[{i} & 63]", "v.x", "v.w"]
        )

    def value(self, depth: int = 2) -> str:
        if depth == 0:
            return self.random.choice(
                [self.place(), self.place(), "1.5f", f"(float){self.index(0)}"]
            )
        left, right = self.value(depth - 1), self.value(self.random.randrange(depth))
        forms = [left, f"({left} {self.random.choice('++**-/')} {right})"]
        forms += [f"({left} * {right} + a)", f"({self.index(1)} > 3 ? {left} : {right})"]
        if self.helpers:
            forms.append(
                f"helper{self.random.randrange(self.helpers)}(p, q, {self.index(0)}, {left})"
            )
        return self.random.choice(forms)

    def loop(self, depth: int) -> str:
        name = f"i{len(self.indices)}"
        bound = self.random.choice(["n", "t", "2", "4", "8"])
        pragma = self.random.choice(["", "", "#pragma unroll\n", "#pragma unroll 1\n"])
        self.indices.append(name)
        body = self.block(depth - 1)
        if self.random.random() < 0.2:
            body += f"if ({self.value(0)} > b) break;\n"
        self.indices.pop()
        return f"{pragma}for (int {name} = 0; {name} < {bound}; ++{name}) {{\n{body}}}\n"

    def statement(self, depth: int) -> str:
        choice = self.random.randrange(12) if depth else self.random.randrange(5, 12)
        if choice < 3:
            return self.loop(depth)
        if choice == 3:
            arms = self.block(depth - 1), self.block(depth - 1)
            return f"if ({self.index()} < n) {{\n{arms[0]}}} else {{\n{arms[1]}}}\n"
        if choice == 4:
            cases = "".join(f"case {i}: {self.statement(0)}break;\n" for i in range(3))
            return f"switch ({self.index(1)}) {{\n{cases}}}\n"
        if choice == 5:
            return self.random.choice(
                [
                    f"v = ((Quad *)q)[{self.index(0)}];\n",
                    f"((Quad *)p)[{self.index(0)}] = v;\n",
                    "__nvvm_bar_sync(0);\n",
                    'asm("neg.f32 %0, %1;" : "=f"(a) : "f"(b));\n',
                    f"__nvvm_atom_add_gen_f(&p[{self.index(0)}], a);\n",
                ]
            )
        return f"{self.place()} {self.random.choice(['=', '+='])} {self.value()};\n"

    def block(self, depth: int) -> str:
        return "".join(self.statement(depth) for _ in range(self.random.randint(1, 3)))

    def function(self, head: str, depth: int, end: str) -> str:
        return (
            f"{head} {{\n__shared__ float tile[64];\nint t = __nvvm_read_ptx_sreg_tid_x();\n"
            "float b = 0, local[8] = {};\nQuad v = {};\n"
            f"{self.block(depth)}{end} a + b + v.x + local[1];\n}}\n"
        )

    def module(self) -> str:
        text = PRELUDE
        for number in range(self.random.randrange(3)):
            kind = self.random.choice(["static", "static", "", "static __attribute__((noinline))"])
            head = f"{kind} __device__ float helper{number}(float *p, float *q, int n, float a)"
            text += self.function(head, 1, "return")
            self.helpers += 1
        for number in range(self.random.randint(1, 2)):
            head = (
                f"__global__ void kernel{number}(float *p, float *__restrict__ q, int n, float a)"
            )
            text += self.function(head, 2, "p[t] =")
        return text


def pipeline(random: Random) -> str:
    def some(names: str, most: int) -> str:
        return ",".join(random.choices(names.split(), k=random.randint(1, most)))

    parts = ["function(sroa)"] if random.random() < 0.8 else []
    for _ in range(random.randint(2, 6)):
        parts.append(
            random.choice(
                [
                    f"function({some(FUNCTION_PASSES, 4)})",
                    f"function({some(FUNCTION_PASSES, 4)})",
                    f"function(loop-mssa({some(LOOP_PASSES, 3)}))",
                    f"function(loop({some(PLAIN_LOOP_PASSES, 3)}))",
                    some(MODULE_PASSES, 1),
                ]
            )
        )
    return ",".join(parts)
