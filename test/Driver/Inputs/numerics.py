"""Compares the floating-point operations of clang's and nvcc's PTX, kernel by kernel.

numerics.py FILE 'FLAGS'...: prints each kernel in which they differ under one set of flags.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

TELLING = re.compile(r"\b(?:div|sqrt|rsqrt|rcp|ex2|lg2|sin|cos|tanh)\.[a-z0-9.]+")


def operations(source: str, compiler: str, flags: list[str]) -> dict[str, set[str]]:
    with tempfile.TemporaryDirectory() as folder:
        options = [f"--compiler={compiler}", "--experiments=0", f"--save-temps={folder}"]
        command = ["gestell-lower", source, "--quiet", *options, "--", "-lineinfo", *flags]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        ptx = re.sub(r"//.*", "", next(Path(folder).glob("*.ptx")).read_text("utf-8"))
    found = {}
    for body in ptx.split(".entry ")[1:]:
        own = set(TELLING.findall(body))
        if re.search(r"\bfma\.", body):
            own.add("fma")
        if re.search(r"\b(fma|add|mul)\.[a-z.]*ftz", body):
            own.add("ftz")
        found[body.split("(")[0]] = own
    return found


for line in sys.argv[2:]:
    ours, theirs = (operations(sys.argv[1], name, line.split()) for name in ("clang", "nvcc"))
    differing = [name for name in theirs if ours[name] != theirs[name]]
    for name in differing:
        print(f"{line}: {name}: {sorted(ours[name])} and {sorted(theirs[name])}")
    print(f"{line}: {len(theirs) - len(differing)} of {len(theirs)} alike")
