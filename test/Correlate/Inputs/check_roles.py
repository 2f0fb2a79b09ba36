"""Compares the output of print-roles with what stock opt and llc run for NVPTX."""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# A loop, so that the loop passes run too.
MODULE = """
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @fill(ptr %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""
LEVELS = ("-O1", "-O2", "-O3")
ASKED = re.compile(r"BISECT: running pass \(\d+\) (.*?) on ")
# What a ledger calls the steps that are no pass.
NOT_PASSES = {"input", "unwatched", "mlir-to-llvmir"}


def output_of(*command: str, check: bool = True) -> str:
    run = subprocess.run(command, input=MODULE, capture_output=True, text=True, check=check)
    return run.stdout + run.stderr


def optimiser_passes(level: str) -> tuple[set[str], set[str]]:
    """All of them, and the required ones: LLVM asks of every other whether to skip it."""
    pipeline = output_of("opt", level, "-print-pipeline-passes", "-disable-output")
    # An adaptor is followed by a bracket, and so is not matched.
    passes = set(re.findall(r"([\w-]+)(?:<[^<>]*>)?(?=[,)]|$)", pipeline.strip()))
    passes -= {"require", "invalidate"}
    asked = set(ASKED.findall(output_of("opt", level, "-opt-bisect-limit=-1", "-disable-output")))
    return passes, passes - asked


def name_of(title: str) -> str:
    """What Gestell calls a pass that has no argument."""
    return re.sub(r"\W", "-", title.strip().lower())


def code_generator_passes(level: str) -> tuple[set[str], set[str]]:
    """Those that can change code, and those of them that do not ask whether to be skipped."""
    log = output_of("llc", level, "-print-after-all", "-opt-bisect-limit=-1")
    asked = set(ASKED.findall(log))
    # llc prints the code after every pass but an analysis.
    titles = {name: title for title, name in re.findall(r"IR Dump After (.*) \((.*)\) \*", log)}
    unregistered = asked - titles.keys() - set(titles.values())
    unasked = {name for name, title in titles.items() if asked.isdisjoint({name, title})}
    return titles.keys() | set(map(name_of, unregistered)), unasked


def registered_passes() -> set[str]:
    structure = output_of("llc", "-O3", "-debug-pass=Structure")
    return {
        *re.findall(r"^  ([\w-]+)", output_of("opt", "-print-passes"), re.MULTILINE),
        *re.findall(r" -([\w-]+)", output_of("llc", "-O3", "-debug-pass=Arguments")),
        *map(name_of, structure.splitlines()),
    }


def opt_takes(name: str) -> bool:
    """-print-passes leaves out the target's own passes."""
    return "unknown pass" not in output_of("opt", f"-passes={name}", "-disable-output", check=False)


def faults(roles: dict[str, str]) -> Iterator[str]:
    running: set[str] = set()
    required: set[str] = set()
    for level in LEVELS:
        passes, unskippable = optimiser_passes(level)
        running |= passes | code_generator_passes(level)[0]
        required |= unskippable
    # Some optimisations never ask either, but they are not part of -O0.
    required |= code_generator_passes("-O0")[1]

    for name in sorted(running - roles.keys()):
        yield f"{name}: it runs, and has no role"
    for name in sorted(roles.keys() - running - registered_passes() - NOT_PASSES):
        if not opt_takes(name):
            yield f"{name}: LLVM has no such pass"
    for name in sorted(required):
        if roles.get(name) == "optional":
            yield f"{name}: LLVM requires it"


def main() -> int:
    words = Path(sys.argv[1]).read_text(encoding="utf-8").split()
    found = list(faults(dict(zip(words[::2], words[1::2], strict=True))))
    for fault in found:
        print(fault)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
