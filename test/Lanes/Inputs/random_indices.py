"""Compares each lane's address with the value of a random index expression."""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

Lanes = list[int]
Term = tuple[str, Lanes]  # CUDA for an unsigned value, and that value in each lane
WORD = 2**32
STRIDE = 64  # Floats between indices, so that the access is wasteful and its lanes are listed.
PRELUDE = """
typedef unsigned U;
typedef unsigned long long UL;
#define FUNCTION static __device__ __forceinline__
FUNCTION UL pair(U a, U b) { return (UL)a << 32 | b; }
FUNCTION U fold(UL a) { return a ^ a >> 32; }
FUNCTION U stir(U a, U trips) {
#pragma unroll 1
  for (U k = 0; k < trips % 2 + 1; ++k) a = a * 5 + k;
  return a;
}
FUNCTION U part(U a, U b) {
  if (a & 4) { asm volatile("membar.cta;"); return a + b; }
  return b * 3;
}
"""


def signed(value: int, bits: int = 32) -> int:
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def toward_zero(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def pair(a: int, b: int) -> int:
    return a << 32 | b


def fold(a: int) -> int:
    return a % 2**64 ^ a % 2**64 >> 32


def permute(a: int, b: int) -> int:
    return int.from_bytes(bytes(pair(b, a) >> 8 * n & 255 for n in (5, 0, 7, 2)), "little")


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "A + B": lambda a, b: a + b,
    "A - B": lambda a, b: a - b,
    "A * B": lambda a, b: a * b,
    "A ^ B": lambda a, b: a ^ b,
    "A & ~B": lambda a, b: a & ~b,
    "B - (A << 3)": lambda a, b: b - (a << 3),
    "A << B % 32": lambda a, b: a << b % 32,
    "A >> B % 32": lambda a, b: a >> b % 32,
    "(int)A >> B % 32": lambda a, b: signed(a) >> b % 32,
    "A / 7 + B % 12": lambda a, b: a // 7 + b % 12,
    "(int)A / 6 + B": lambda a, b: toward_zero(signed(a), 6) + b,
    "A / (B | 1)": lambda a, b: a // (b | 1),
    "A % (B | 1)": lambda a, b: a % (b | 1),
    "(int)A / (int)(B % 99 + 1)": lambda a, b: toward_zero(signed(a), b % 99 + 1),
    "min(A, B)": min,
    "max((int)A, (int)B)": lambda a, b: max(signed(a), signed(b)),
    "min((int)(A + B), 77)": lambda a, b: min(signed(a + b), 77),
    "abs((int)A >> 1) + B": lambda a, b: abs(signed(a) >> 1) + b,
    "(int)A < (int)B ? A : B + 1": lambda a, b: a if signed(a) < signed(b) else b + 1,
    "A & 1 && B & 2 || A > B ? 9 : A": lambda a, b: 9 if (a & 1 and b & 2) or a > b else a,
    "__umulhi(A, B)": lambda a, b: a * b >> 32,
    "__mulhi(A, B)": lambda a, b: signed(a) * signed(b) >> 32,
    "__popc(A) + __clz(B)": lambda a, b: bin(a).count("1") + 32 - b.bit_length(),
    "__brev(A) + __ffs(B)": lambda a, b: int(f"{a:032b}"[::-1], 2) + (b & -b).bit_length(),
    "__byte_perm(A, B, 0x2705)": permute,
    "__funnelshift_l(A, B, A)": lambda a, b: pair(b, a) << a % 32 >> 32,
    "(short)A + (signed char)B": lambda a, b: signed(a, 16) + signed(b, 8),
    "((int)(A << 9) >> 20) + B": lambda a, b: (signed(a << 9) >> 20) + b,
    "fold(pair(A, B) * pair(B, A))": lambda a, b: fold(pair(a, b) * pair(b, a)),
    "fold(pair(A, B) - 8 * pair(B, A))": lambda a, b: fold(pair(a, b) - 8 * pair(b, a)),
    "fold(pair(A, B) + A + pair(B, A))": lambda a, b: fold(pair(a, b) + a + pair(b, a)),
    "fold(pair(A, B) << A % 64)": lambda a, b: fold(pair(a, b) << a % 64),
    "fold((long long)pair(A, B) >> B % 64)": lambda a, b: fold(signed(pair(a, b), 64) >> b % 64),
    "fold(pair(A, B) / 11)": lambda a, b: fold(pair(a, b) // 11),
    "fold(pair(A | 1, B) / (A | 1))": lambda a, b: fold(pair(a | 1, b) // (a | 1)),
    "fold(min(pair(A & 1, B), pair(B & 1, A)))": lambda a, b: fold(
        min(pair(a & 1, b), pair(b & 1, a))
    ),
    "stir(A, B)": lambda a, b: a * 25 + 1 if b % 2 else a * 5,
    "part(A, B)": lambda a, b: a + b if a & 4 else b * 3,
}
EXCHANGES: dict[str, Callable[[Lanes, int], int]] = {
    "__shfl_xor_sync(~0u, A, 5)": lambda a, n: a[n ^ 5],
    "__shfl_up_sync(~0u, A, 3, 8)": lambda a, n: a[n - 3 if n % 8 >= 3 else n],
    "__shfl_down_sync(~0u, A, 2, 16)": lambda a, n: a[n + 2 if n % 16 < 14 else n],
    "__shfl_sync(~0u, A, threadIdx.x * 3, 4)": lambda a, n: a[n // 4 * 4 + n * 3 % 4],
    "A + __ballot_sync(~0u, A & 8)": lambda a, n: (
        a[n] + sum((a[k] >> 3 & 1) << k for k in range(32))
    ),
}


def random_kernel(rng: random.Random, name: str) -> Term:
    """Each step uses the one before, so that none is dead."""
    values = [list(range(32))]
    lines = [f'extern "C" __global__ void {name}(float *out) {{', "U v0 = threadIdx.x;"]
    for step in range(1, 7):
        other = rng.randrange(step)
        if step <= 2:
            factor, addend = rng.getrandbits(rng.choice([4, 32])) | 1, rng.getrandbits(32)
            code, lanes = f"v0 * {factor}u + {addend}u", [n * factor + addend for n in values[0]]
        elif rng.random() < 0.1:
            code = rng.choice(list(EXCHANGES))
            lanes = [EXCHANGES[code](values[-1], n) for n in range(32)]
        else:
            code = rng.choice(list(OPERATIONS))
            lanes = list(map(OPERATIONS[code], values[-1], values[other]))
        lines.append(f"U v{step} = {code.replace('A', f'v{step - 1}').replace('B', f'v{other}')};")
        values.append([lane % WORD for lane in lanes])
    lines.append(f"out[((v6 ^ v6 >> 16) % 65536 * 32 + v0) * {STRIDE}] = 0;\n}}")
    return "\n".join(lines), [(v ^ v >> 16) % 65536 * 32 + n for n, v in enumerate(values[-1])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("source", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--arch", required=True)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    kernels = {f"k{n}": random_kernel(rng, f"k{n}") for n in range(options.count)}
    source = PRELUDE + "\n".join(code for code, _ in kernels.values())
    options.source.write_text(source, encoding="utf-8")

    command = [options.tool, str(options.source), f"--arch={options.arch}", "--block=32"]
    command += ["--format=json", "--experiments=0", "--", "-w"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    wrong, unknown = [], []
    for kernel in report["kernels"]:
        indices = kernels[kernel["name"]][1]
        expected = [4 * STRIDE * (index - min(indices)) for index in indices]
        (access,) = (inst["access"] for inst in kernel["instructions"] if inst["access"])
        if access["actual"] is None:
            unknown.append(f"{kernel['name']} {kernel['arch']}")
        elif access["lanes"] != expected:
            wrong.append(f"{kernel['name']} {kernel['arch']}")
    total = options.count * len(options.arch.split(","))
    print(f"of {total}: wrong {wrong}, unknown {unknown}")
    return int(len(report["kernels"]) != total or bool(wrong) or len(unknown) > total / 20)


if __name__ == "__main__":
    sys.exit(main())
