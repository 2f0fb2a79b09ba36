"""Compares the counts for the PTX of patterns.cu with those in measured.txt.

usage: compare_measured.py GESTELL-LOWER PTX ARCH...
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Access = tuple[str, int, int]  # space, actual, ideal


def read_measured() -> dict[str, set[Access]]:
    measured: dict[str, set[Access]] = defaultdict(set)
    for line in Path(__file__).with_name("measured.txt").read_text(encoding="utf-8").splitlines():
        kernel, opcode, space, actual, ideal = line.split()
        # A report gives the global side of a copy.
        if opcode.startswith("LDGSTS") and space == "shared":
            continue
        # The profiler's mean includes the executions in which every lane is off.
        scale = max(1, 1 / float(ideal))
        measured[kernel].add((space, round(scale * float(actual)), round(scale * float(ideal))))
    return measured


def declare_block(entry: re.Match[str]) -> str:
    shape = re.search(r"_(\d+)x(\d+)x(\d+)$", entry[1])
    return f"{entry[0]}\n.reqntid {', '.join(shape.groups()) if shape else '256, 1, 1'}"


def main(tool: str, ptx: Path, archs: list[str]) -> int:
    shaped = ptx.with_suffix(".shaped.ptx")
    text = re.sub(r"\.entry (\w+)\([^)]*\)", declare_block, ptx.read_text(encoding="utf-8"))
    shaped.write_text(text, encoding="utf-8")
    command = [tool, str(shaped), f"--arch={','.join(archs)}", "--format=json", "--experiments=0"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    measured, wrong = read_measured(), 0
    for arch in archs:
        kernels = [kernel for kernel in report["kernels"] if kernel["arch"] == arch]
        agreeing = 0
        for kernel in kernels:
            accesses = [inst["access"] for inst in kernel["instructions"] if inst["access"]]
            seen = {(access["space"], access["actual"], access["ideal"]) for access in accesses}
            if seen == measured[kernel["name"]]:
                agreeing += 1
            else:
                print(f"{kernel['name']}: {seen}, measured {measured[kernel['name']]}")
        print(f"{arch}: {agreeing} of {len(kernels)} patterns agree")
        wrong += len(kernels) - agreeing
    return int(wrong != 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]))
