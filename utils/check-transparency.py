#!/usr/bin/env python3
"""Shows that watching changes no SASS, and how much of the SASS is traced to IR.

Each file is compiled once by gestell-lower and once by the compiler alone, which runs ptxas
itself. Exits 1 if a kernel's code differs, or if too few instructions are traced.
"""

from __future__ import annotations

import argparse
import hashlib
import re
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path

from reference import Failed, Json, Source, Tools, parse_arguments, run

# The IR that may stand behind a load or a store: an instruction, an intrinsic or inline PTX.
READS = re.compile(
    r"\b(load|atomicrmw|cmpxchg)\b|@llvm\.(mem|masked\.load)|[.\s\"{;](ld[gu]?|load)\."
)
WRITES = re.compile(
    r"\b(store|atomicrmw|cmpxchg)\b|@llvm\.(mem|masked\.store)|[.\s\"{;](st|store)\."
)
ACCESSES = {"LDG": READS, "LDS": READS, "STG": WRITES, "STS": WRITES}
GOALS = {"instructions": 0.95, "accesses": 0.99}


def code_hashes(cubin: bytes) -> dict[str, str]:
    """The SHA-256 of each .text.NAME section of a 64-bit ELF file."""
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    size, count, names_index = struct.unpack_from("<HHH", cubin, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", cubin, table + size * i) for i in range(count)]
    names = sections[names_index][1]
    hashes = {}
    for name_at, start, length in sections:
        name = cubin[names + name_at : cubin.index(b"\0", names + name_at)].decode()
        if name.startswith(".text."):
            hashes[name[len(".text.") :]] = hashlib.sha256(
                cubin[start : start + length]
            ).hexdigest()
    return hashes


def plain_hashes(tools: Tools, source: Source, traced: Json) -> dict[str, str]:
    if traced["inputs"][0]["compiler"] == "nvcc":
        command = [tools.paths["nvcc"], "-cubin", f"-arch={source.arch}", str(source.path)]
        command += source.flags
    else:
        command = [*tools.clang(source, traced), "-c"]
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder, "plain.cubin")
        run([*command, "-o", str(cubin)])
        return code_hashes(cubin.read_bytes())


def count_traced(kernel: Json, tally: Counter[str], show: bool) -> None:
    lines = {line["line"]: line["text"] for line in kernel["ir"]}
    for instruction in kernel["instructions"]:
        if instruction["synthetic"] == "padding":
            continue
        behind = lines.get(instruction["ir_line"], "")
        verdicts = {"instructions": bool(behind or instruction["synthetic"])}
        kind = ACCESSES.get(instruction["opcode"].split(".")[0])
        # ptxas puts loads that never run beside cp.async.
        if kind and not instruction["text"].startswith("@!PT"):
            verdicts["accesses"] = bool(kind.search(behind))
        for name, traced in verdicts.items():
            tally[name] += 1
            tally[f"traced {name}"] += traced
            if show and not traced:
                print(f"  untraced {name}: {instruction['text']} <- {behind.strip()[:120]}")


def check(tools: Tools, source: Source, show: bool) -> Counter[str]:
    traced = tools.trace(source)
    plain = plain_hashes(tools, source, traced)
    tally = Counter(files=1)
    for kernel in traced["kernels"]:
        tally["kernels"] += 1
        # nvcc puts a hash that varies into the name of an internal kernel.
        fair = [plain[kernel["name"]]] if kernel["name"] in plain else plain.values()
        if kernel["code_sha256"] not in fair:
            tally["changed"] += 1
            print(f"  changed: {kernel['demangled']}")
        if "llvm" in kernel["stages"]:
            count_traced(kernel, tally, show)
    return tally


def describe(tally: Counter[str]) -> str:
    same = tally["kernels"] - tally["changed"]
    parts = [f"{same} of {tally['kernels']} kernels identical"]
    parts += [
        f"{tally[f'traced {name}'] / tally[name]:.2%} of {tally[name]} {name} traced"
        for name in GOALS
        if tally[name]
    ]
    return ", ".join(parts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show-untraced", action="store_true", help="list those instructions")
    options, sources = parse_arguments(parser)
    if not sources:
        parser.error("name CUDA files, a folder of cases or a --list")
    tools = Tools(options.tool, options.option)
    total: Counter[str] = Counter()
    for source in sources:
        try:
            tally = check(tools, source, options.show_untraced)
        except Failed as error:
            tally = Counter(failed=1)
            print(f"{source.path}: failed: {error}", flush=True)
        else:
            print(f"{source.path} {source.arch}: {describe(tally)}", flush=True)
        total += tally
    print(f"total: {total['files']} files, {total['failed']} failed, {describe(total)}")
    too_few = any(total[f"traced {name}"] < goal * total[name] for name, goal in GOALS.items())
    return int(bool(total["changed"] or total["failed"] or too_few))


if __name__ == "__main__":
    sys.exit(main())
