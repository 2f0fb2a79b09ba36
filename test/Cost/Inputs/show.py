"""Prints the estimates in a JSON report, and holds figures to expected ones.

usage: show.py REPORT [KERNEL:FIGURE=EXPECTED~FACTOR...]

FIGURE is `us`, or an opcode, which stands for the executions of all its instructions.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def figure(kernel: Json, name: str) -> float:
    if name == "us":
        return float(kernel["estimate"]["us"])
    return sum(i["executions"] for i in kernel["instructions"] if i["opcode"].startswith(name))


def main() -> int:
    report = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    kernels = {k["demangled"].split("(")[0]: k for k in report["kernels"]}
    for name, kernel in kernels.items():
        estimate, launch = kernel["estimate"], kernel["launch"]
        print(
            f"{name}: {estimate['resource']} on {estimate['gpu']}",
            "unsure" if estimate["unsure"] else "sure",
            f"assumed={','.join(estimate['assumed'])}",
            f"grid={launch['grid_from']}:{'x'.join(map(str, launch['grid']))}",
            *(parameter["value"] for parameter in launch["parameters"]),
        )
        due = sum(i["estimated_us"] for i in kernel["instructions"]) / estimate["us"]
        if abs(due + estimate["shares"].get("launch", 0) - 1) > 0.02:
            sys.exit(f"{name}: its instructions and its launch account for {due:.0%} of its time")
    failed = False
    for claim in sys.argv[2:]:
        subject, bounds = claim.split("=")
        name, what = subject.split(":")
        expected, factor = map(float, bounds.split("~"))
        found = figure(kernels[name], what)
        if not expected / factor <= found <= expected * factor:
            print(f"{claim}: found {found}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
