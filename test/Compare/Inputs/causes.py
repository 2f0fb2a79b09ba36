"""Prints the cause of each kernel of a diff that differs, and those of its regressions."""

import json
import sys
from pathlib import Path

kernels = [k for k in json.loads(Path(sys.argv[1]).read_text())["kernels"] if k["origin"]]
for kernel in kernels:
    origin = kernel["origin"]
    changes = ", ".join(
        f"{c['kind']} from {c['origin']['pass'] or c['origin']['stage']}"
        for c in kernel["regressions"]
    )
    name = kernel["demangled"].split("(")[0]
    print(f"{name}: {origin['stage']} {origin['pass']} {origin['confidence']}; {changes}")
print(len(kernels), "differ,", sum(bool(k["origin"]["pass"]) for k in kernels), "with a pass")
