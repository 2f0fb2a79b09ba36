"""Holds the replacements of the SIMD intrinsics to a definition lane by lane.

usage: word_arithmetic.py SCRATCH C++-COMPILER GESTELL-LOWER
"""

from __future__ import annotations

import ctypes
import json
import operator
import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

# Each takes the values of two lanes, and the least and the most that a lane holds.
Lane = Callable[[int, int, int, int], int]

UNSIGNED: dict[str, Lane] = {
    "add": lambda a, b, low, high: a + b,
    "sub": lambda a, b, low, high: a - b,
    "avgu": lambda a, b, low, high: (a + b + 1) // 2,
    "haddu": lambda a, b, low, high: (a + b) // 2,
}
EITHER: dict[str, Lane] = {
    "add{}s": lambda a, b, low, high: max(low, min(a + b, high)),
    "sub{}s": lambda a, b, low, high: max(low, min(a - b, high)),
    "max{}": lambda a, b, low, high: max(a, b),
    "min{}": lambda a, b, low, high: min(a, b),
    "absdiff{}": lambda a, b, low, high: abs(a - b),
}


def comparison(name: str, truth: int) -> Lane:
    return lambda a, b, low, high: truth * getattr(operator, name)(a, b)


def definitions() -> dict[str, tuple[Lane, bool, int]]:
    """By intrinsic: what it does to a lane, whether that is signed, and its bits."""
    unsigned, either = dict(UNSIGNED), dict(EITHER)
    for prefix, truth in (("set", 1), ("cmp", -1)):
        unsigned |= {prefix + name: comparison(name, truth) for name in ("eq", "ne")}
        either |= {prefix + n + "{}": comparison(n, truth) for n in ("lt", "le", "gt", "ge")}
    stems = {stem: (lane, False) for stem, lane in unsigned.items()}
    for sign in "us":
        stems |= {stem.format(sign): (lane, sign == "s") for stem, lane in either.items()}
    return {
        f"v{stem}{lanes}": (lane, signed, 32 // lanes)
        for stem, (lane, signed) in stems.items()
        for lanes in (2, 4)
        if not (lanes == 4 and stem.startswith("absdiff"))
    }


def expected(lane: Lane, signed: bool, bits: int, a: int, b: int) -> int:
    low = -(1 << bits - 1) if signed else 0
    result = 0
    for shift in range(0, 32, bits):
        x, y = (((word >> shift) - low) % (1 << bits) + low for word in (a, b))
        result |= lane(x, y, low, low + (1 << bits) - 1) % (1 << bits) << shift
    return result


def replacements(scratch: Path, compiler: str, tool: list[str], names: list[str]) -> ctypes.CDLL:
    """Only the kernel's call is compiled, but the fix replaces all in the file."""
    source = scratch / "simd.cu"
    calls = " + ".join(f"__{name}(a, b)" for name in names)
    source.write_text(
        "__device__ __attribute__((used))\n"
        f"inline unsigned all(unsigned a, unsigned b) {{ return {calls}; }}\n"
        "__global__ void k(unsigned *v, int n) {\n"
        "  unsigned x = v[threadIdx.x];\n"
        "  for (int i = 0; i < n; ++i) x = __vaddus4(x, i);\n"
        "  v[threadIdx.x] = x;\n"
        "}\n",
        encoding="utf-8",
    )
    report = json.loads(subprocess.check_output([*tool, str(source), "--format=json"]))
    (fix,) = (f["fix"] for f in report["kernels"][0]["findings"] if f["fix"]["verified"])
    host, library = scratch / "host.c", scratch / "host.so"
    functions = "".join(edit["text"] for edit in fix["edits"] if edit["length"] == 0)
    host.write_text(functions.replace("__device__ inline ", ""), encoding="utf-8")
    subprocess.run([compiler, "-xc", "-shared", "-fPIC", host, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def main() -> int:
    scratch = Path(sys.argv[1])
    scratch.mkdir(parents=True, exist_ok=True)
    wanted = definitions()
    library = replacements(scratch, sys.argv[2], sys.argv[3:], list(wanted))
    chance = random.Random(1)
    edges = [0, 1, 0x7E, 0x7F, 0x80, 0x81, 0xFE, 0xFF]
    words = [int.from_bytes(bytes(chance.choices(edges, k=4)), "little") for _ in range(1200)]
    words += [chance.getrandbits(32) for _ in range(400)]
    for name, definition in wanted.items():
        function = library[f"word_{name}"]
        function.argtypes, function.restype = [ctypes.c_uint32] * 2, ctypes.c_uint32
        for a, b in zip(words[::2], words[1::2]):
            if function(a, b) != expected(*definition, a, b):
                sys.exit(f"{name}({a:#x}, {b:#x}) gives {function(a, b):#x}")
    print(len(wanted), "replacements agree")
    return 0


if __name__ == "__main__":
    sys.exit(main())
