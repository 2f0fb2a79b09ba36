#!/usr/bin/env python3
"""Tests gestell-diff's causes with no labels.

Each trial changes one stock pass or threshold at random, and diffs the two annotated PTX files,
which do not show the flag. It counts if some kernel's estimated time changed.
"""

from __future__ import annotations

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

LEAST_CHANGE = 1.02
UNROLLERS = ("loop-unroll", "loop-unroll-full")
OPTIONAL = """aggressive-instcombine codegenprepare correlated-propagation dse early-cse
    early-machinelicm gvn indvars infer-address-spaces instcombine jump-threading licm
    load-store-vectorizer loop-idiom loop-rotate loop-unroll loop-unroll-full machine-cse
    machine-sink memcpyopt mldst-motion nary-reassociate reassociate sccp
    separate-const-offset-from-gep simple-loop-unswitch simplifycfg slp-vectorizer slsr
    block-placement branch-folder function-attrs inline"""
# A flag, and the passes that read it.
CHANGES: list[tuple[str, tuple[str, ...]]] = [
    *((f"-opt-disable={name}", (name,)) for name in OPTIONAL.split()),
    *((f"-unroll-threshold={size}", UNROLLERS) for size in (20, 100, 3000)),
    *((f"-unroll-partial-threshold={size}", UNROLLERS) for size in (10, 40, 400)),
    *((f"-unroll-count={count}", UNROLLERS) for count in (2, 8)),
    *((f"-inline-threshold={size}", ("inline",)) for size in (-5, 10000)),
    ("-unroll-runtime=false", UNROLLERS),
    ("-disable-lsr", ("loop-reduce",)),
    ("-disable-machine-sink", ("machine-sink",)),
    ("-disable-licm-promotion", ("licm",)),
    ("-rotation-max-header-size=0", ("loop-rotate",)),
    ("-slp-threshold=-10", ("slp-vectorizer",)),
    ("-two-entry-phi-node-folding-threshold=100", ("simplifycfg",)),
    ("-spec-exec-max-speculation-cost=100", ("speculative-execution",)),
]


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class Trials:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.build: Path = options.build
        self.clang: list[str] = shlex.split(options.clang)
        self.folder = folder
        self.baselines: dict[Path, Path] = {}

    def report(self, source: Path, name: str, *flags: str) -> Path | None:
        """Saves the report of the annotated PTX, unless the compile fails."""
        ptx, report = self.folder / "kernel.ptx", self.folder / f"{name}.json"
        plugin = f"-fpass-plugin={self.build / 'lib/GestellPlugin.so'}"
        options = ["--cuda-gpu-arch=sm_90", "-O3", "-S", "-Rpass=^$", plugin, *flags]
        lower = (self.build / "bin/gestell-lower", ptx, "--experiments=0", "--format=json")
        made = succeeds(*self.clang, *options, source, "-o", ptx) and succeeds(
            *lower, "-o", report
        )
        return report if made else None

    def changed_kernels(self, source: Path, flag: str) -> list[dict[str, Any]]:
        if source not in self.baselines:
            if not (baseline := self.report(source, f"old{len(self.baselines)}")):
                sys.exit(f"error: cannot analyse {source}; check --clang and --build")
            self.baselines[source] = baseline
        if not (new := self.report(source, "new", "-mllvm", flag)):
            return []
        command = (self.build / "bin/gestell-diff", self.baselines[source], new, "--format=json")
        diff = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        return [
            kernel
            for kernel in diff["kernels"]
            if (time := kernel["time"])
            and max(time["old_us"] / time["new_us"], time["new_us"] / time["old_us"])
            >= LEAST_CHANGE
        ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="CUDA files")
    parser.add_argument("--clang", required=True, help="the command of a device-only compile")
    parser.add_argument("--build", type=Path, default=Path("build"), help="Gestell's prefix")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    pairs = [(source, change) for source in options.sources for change in CHANGES]
    chance.shuffle(pairs)
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(options, Path(folder))
        for source, (flag, culprits) in pairs:
            if tally.total() == options.trials:
                break
            if not (kernels := trials.changed_kernels(source, flag)):
                continue
            kernel = chance.choice(kernels)
            origin = kernel["origin"]
            outcome = "right" if origin["pass"] in culprits else "unknown"
            if outcome != "right" and origin["stage"] != "unknown":
                outcome = f"wrong, {origin['confidence']}"
            tally[outcome] += 1
            if outcome != "right":
                print(f"{source} {kernel['name']} {flag}: {origin['reason']}", flush=True)
    print(f"{tally.total()} trials:", ", ".join(f"{n} {what}" for what, n in tally.most_common()))
    enough = tally.total() == options.trials and tally["right"] >= 0.9 * options.trials
    return 0 if enough and not tally["wrong, confirmed"] else 1


if __name__ == "__main__":
    sys.exit(main())
