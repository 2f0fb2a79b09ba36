"""Runs a proof's command as a user would paste it, in an empty environment.

It prints the command, and fails unless the SASS has the figures of the proof's replay.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

# ptxas ends a kernel with a branch to itself, and fills up with NOPs.
PADDING = re.compile(r"(\.L_x_\d+):\n.*BRA `\(\1\).*\n(.*NOP.*\n)*")
INSTRUCTION = re.compile(r"^\s+/\*[0-9a-f]{4,}\*/", re.MULTILINE)


def figures_of(command: str) -> dict[str, int]:
    """The figures of the one kernel that `command` compiles."""
    print(f"$ {command}", flush=True)
    run = subprocess.run(
        ["/bin/sh", "-c", command],
        env={},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode != 0:
        sys.exit(f"the command exits {run.returncode}:\n{run.stderr}")
    patterns = {
        "registers": r"Used (\d+) registers",
        "spill_bytes": r"(\d+) bytes spill stores",
        "stack_bytes": r"(\d+) bytes stack frame",
    }
    figures = {name: int(re.findall(p, run.stderr)[0]) for name, p in patterns.items()}
    figures["instructions"] = len(INSTRUCTION.findall(PADDING.sub("", run.stdout)))
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="a JSON report")
    parser.add_argument("kind", help="the kind of the finding")
    options = parser.parse_args()
    (kernel,) = json.loads(options.report.read_text(encoding="utf-8"))["kernels"]
    finding = next(f for f in kernel["findings"] if f["kind"] == options.kind)
    if not any(e["proof"] for e in finding["experiments"]):
        sys.exit("the finding has no proof")
    proof = next((e for e in reversed(finding["experiments"]) if e["command"]), None)
    if not proof:
        print("no command")
        return 0
    got = figures_of(proof["command"])
    wanted = {name: proof["after"][name] for name in got}
    if got != wanted:
        sys.exit(f"the command gives {got}, and the replay gave {wanted}")
    print("as the replay")
    return 0


if __name__ == "__main__":
    sys.exit(main())
