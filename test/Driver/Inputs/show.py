"""Runs gestell-lower, and prints fields of each kernel of its report on one line.

show.py name,occupancy.block,findings.kind INPUT [OPTION...]
"""

import json
import subprocess
import sys
from typing import Any


def field(value: Any, path: list[str]) -> str:
    if isinstance(value, list):
        return "[" + " ".join(field(item, path) for item in value) + "]"
    if isinstance(value, dict) and not path:
        return " ".join(f"{name}={item}" for name, item in value.items())
    return field(value[path[0]], path[1:]) if path and value is not None else str(value)


command = ["gestell-lower", "--format=json", *sys.argv[2:]]
run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
report = json.loads(run.stdout)
print("toolchain:", field(report["toolchain"], []))
for entry in report["inputs"]:
    print("input:", *(field(entry[name], []) for name in entry))
for kernel in report["kernels"]:
    print("kernel:", *(field(kernel, name.split(".")) for name in sys.argv[1].split(",")))
for remark in report["remarks"]:
    print("remark:", remark)
sys.exit(run.returncode)
