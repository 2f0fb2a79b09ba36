#!/usr/bin/env python3
"""Measure access patterns with Nsight Compute. Needs nvcc, ncu and an sm_90 GPU.

`measure.py DIR` writes two tables of counts per warp into DIR:
  measured.txt  every access of the kernels in patterns.cu
  probes.txt    single accesses whose lanes take seeded random offsets
"""

import csv
import ctypes
import random
import re
import subprocess
import sys
from array import array
from pathlib import Path

PATTERNS = Path(__file__).with_name("patterns.cu")
DATA = {1: "u8 %0", 4: "b32 %0", 8: "v2.b32 {%0,%1}", 16: "v4.b32 {%0,%1,%2,%3}"}
MASKS = [1, 0xFF, 0xFFFF, 0xFFFF00, 0xFF00FF, 0xFFFF0000, 0x10001, 0x11111111]
MASKS += [0x33333333, 0x55555555, 0x0F0F0F0F]
COLUMNS = {
    "global": ("L2 Theoretical Sectors Global", "L2 Theoretical Sectors Global Ideal"),
    "shared": ("L1 Wavefronts Shared", "L1 Wavefronts Shared Ideal"),
}
Probe = tuple[str, int, str, list[list[int]]]  # opcode, bytes, PTX, lane offsets


def random_lanes(rng: random.Random, size: int, masked: bool) -> list[int]:
    """Offsets for 32 lanes, -1 for one that is off. Many repeat their neighbours."""
    span, style = 1 << rng.randrange(9), rng.randrange(5)
    if style < 2:
        steps = [rng.choice([0, 0, 1, 2, 4, 8, 16, 32]) for _ in range(5)]
        lanes = [sum(steps[b] for b in range(5) if n >> b & 1) for n in range(32)]
    elif style == 2:
        first, step = rng.randrange(4), rng.choice([1, 1, 2, 3, 4, 8])
        lanes = [first + step * n for n in range(32)]
    else:
        free = [rng.randrange(span) for _ in range(32)]
        group = rng.choice([4, 8, 16, 32, 32, 32])
        twins = [rng.choice([0, 1, 1, 1, 2, 2, 2, 3]) for _ in range(8)]
        lanes = [free[min(n, n ^ twins[n // group])] for n in range(32)]
    mask = ~0
    if masked and rng.random() < 0.35:
        mask = rng.choice([*MASKS, rng.getrandbits(32) | 1, rng.getrandbits(32) | 4])
    return [size * at if mask >> n & 1 else -1 for n, at in enumerate(lanes)]


def make_probes() -> list[Probe]:
    forms = [("ATOMS", 4, 40, "atom.shared.add.u32 %0,[%4],%1")]
    for size, data in DATA.items():
        kind, regs = data.split()
        many = 300 if size > 4 else 40
        forms += [
            ("LDS", size, many, f"ld.volatile.shared.{kind} {regs},[%4]"),
            ("STS", size, many, f"st.volatile.shared.{kind} [%4],{regs}"),
            ("LDG", size, 40, f"ld.volatile.global.{kind} {regs},[%5]"),
            ("STG", size, 20, f"st.volatile.global.{kind} [%5],{regs}"),
        ]
    forms += [
        ("LDSM", 16, 60, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4]"),
        ("STSM", 16, 40, "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%4],{%0,%1,%2,%3}"),
    ]
    rng = random.Random(1)
    return [
        (op, size, ptx, [random_lanes(rng, size, "matrix" not in ptx) for _ in range(n)])
        for op, size, n, ptx in forms
    ]


def probe_source(probes: list[Probe]) -> str:
    source, start = "extern __shared__ __align__(128) char tile[];\n", 0
    for op, size, ptx, rows in probes:
        guard = "" if "matrix" in ptx else "@p"
        source += f"""
extern "C" __global__ void probe_{op}{size}_32x1x1(const int *table, char *out, int n) {{
  unsigned a = n, b = n, c = n, d = n, sum = 0;
#pragma unroll
  for (int k = 0; k < {len(rows)}; ++k) {{
    // The second term is zero. It keeps ptxas from reordering the probes.
    int at = table[{start} + k * 32 + threadIdx.x] + (sum & (n - 1024));
    asm volatile("{{ .reg .pred p; setp.ge.s32 p,%6,0; {guard} {ptx}; }}"
                 : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
                 : "r"((unsigned)__cvta_generic_to_shared(tile) + at), "l"(out + at),
                   "r"(at) : "memory");
    sum = sum * 3 + (a ^ b ^ c ^ d);
  }}
  ((unsigned *)out)[threadIdx.x] = sum;
}}"""
        start += 32 * len(rows)
    return source


def launch_all(cubin: str) -> None:
    """Run each kernel once, in two blocks, with n = 1024 and the probes' table as input."""
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *args: object) -> None:
        if status := driver[name](*args):
            sys.exit(f"{name} failed with status {status}")

    context, module, source, target = (ctypes.c_void_p() for _ in range(4))
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    for buffer in source, target:
        call("cuMemAlloc_v2", ctypes.byref(buffer), ctypes.c_size_t(8 << 20))
    table = array("i", [at for p in make_probes() for row in p[3] for at in row]).tobytes()
    call("cuMemcpyHtoD_v2", source, table, ctypes.c_size_t(len(table)))
    call("cuModuleLoad", ctypes.byref(module), cubin.encode())
    values = [source, target, ctypes.c_int(1024)]
    arguments = (ctypes.c_void_p * 3)(*map(ctypes.addressof, values))
    for name in sorted(set(re.findall(rb"\0\.text\.(\w+)", Path(cubin).read_bytes()))):
        shape = re.search(rb"_(\d+)x(\d+)x(\d+)$", name)
        block = [int(n) for n in shape.groups()] if shape else [256, 1, 1]
        kernel = ctypes.c_void_p()
        call("cuModuleGetFunction", ctypes.byref(kernel), module, name)
        call("cuLaunchKernel", kernel, 2, 1, 1, *block, 40960, None, arguments, None)
        call("cuCtxSynchronize")


def profile(folder: Path, source: Path) -> list[tuple[str, str, str, str]]:
    """Kernel, opcode, space and "actual ideal" of each access that ran."""
    cubin, report = folder / f"{source.stem}.cubin", folder / f"{source.stem}.ncu-rep"
    subprocess.run(["nvcc", "-arch=sm_90", "-cubin", source, "-o", cubin], check=True)
    ncu = ["ncu", "--clock-control=none", "--section=SourceCounters", "-fo", str(report)]
    subprocess.run([*ncu, sys.executable, __file__, str(cubin)], check=True)
    export = ["ncu", "-i", str(report), "--page=source", "--csv"]
    text = subprocess.run(export, check=True, capture_output=True, text=True).stdout
    return read_export(text)


def read_export(text: str) -> list[tuple[str, str, str, str]]:
    found, kernel, header, seen = [], "", [""], set()
    for cells in csv.reader(text.splitlines()):
        if cells[0] == "Kernel Name":
            kernel = cells[1]
        elif cells[0] == "Address":
            header = cells
        elif (kernel, cells[0]) not in seen:  # The export lists each kernel twice.
            seen.add((kernel, cells[0]))
            row = dict(zip(header, cells))
            opcode = next(w for w in row["Source"].split() if not w.startswith("@"))
            for space, names in COLUMNS.items():
                counts = [int(row.get(name, 0)) for name in names]
                if counts[0]:
                    runs = int(row["Instructions Executed"])
                    found.append((kernel, opcode, space, " ".join(f"{c / runs:g}" for c in counts)))
    return found


def main(folder: Path) -> None:
    lines = [" ".join(access) + "\n" for access in profile(folder, PATTERNS)]
    (folder / "measured.txt").write_text("".join(lines))
    probes = make_probes()
    (folder / "probes.cu").write_text(probe_source(probes))
    accesses, lines = profile(folder, folder / "probes.cu"), []
    for op, size, ptx, rows in probes:
        space = "shared" if "shared" in ptx else "global"
        counts = [
            count
            for kernel, opcode, where, count in accesses
            if (kernel, where) == (f"probe_{op}{size}_32x1x1", space)
            and (space == "shared" or "STRONG" in opcode)
        ]
        for row, count in zip(rows, counts, strict=True):
            lanes = " ".join(str(at // size) if at >= 0 else "-" for at in row)
            lines.append(f"{op} {size} {count} {lanes}\n")
    (folder / "probes.txt").write_text("".join(lines))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if sys.argv[1].endswith(".cubin"):
        launch_all(sys.argv[1])
    else:
        main(Path(sys.argv[1]))
