#!/usr/bin/env python3
"""Runs gestell-lower over any files, and looks for faults of its own: a crash, a hang, an
instruction that it does not know, or resources that differ from NVIDIA's figures.

Those figures come from `ptxas -v` where there is PTX, and from cuobjdump for a binary. The cubin
that ptxas made is then analysed too, so that what Gestell reads from a bare cubin is checked.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
REFUSED = 2
# From sm_90, cuobjdump's figure includes the shared memory that the system reserves.
RESERVE = 1024

Json = dict[str, Any]
# For each architecture and name, the figures of every function that has them.
Figures = dict[tuple[str, str], list[dict[str, int]]]


class Fault(Exception):
    pass


class Refusal(Exception):
    """gestell-lower said why it cannot take the file, as it should."""


@dataclass
class Outcome:
    kernels: Counter[str] = field(default_factory=Counter)
    instructions: int = 0
    spilling: int = 0
    faults: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def ptxas_figures(messages: str, arch: str) -> Figures:
    figures: Figures = {}
    for part in messages.split("Compiling entry function '")[1:]:
        name = part.partition("'")[0]
        own = part.partition(f"Function properties for {name}\n")[2]
        spill = re.search(r"(\d+) bytes spill stores", own)
        used = re.search(r"Used (\d+) registers(?:.*? (\d+) bytes smem)?", own)
        if spill and used:
            values = (int(used[1]), int(spill[1]), int(used[2] or 0))
            figures[arch, name] = [dict(zip(("registers", "spill_bytes", "shared_bytes"), values))]
    return figures


def cuobjdump_figures(listing: str, default_arch: str) -> Figures:
    figures: Figures = defaultdict(list)
    arch = default_arch
    pattern = r"arch = (\w+)|Function (\S+):\s+REG:(\d+) STACK:\w+ SHARED:(\d+)"
    for found in re.finditer(pattern, listing):
        if found[1]:
            arch = found[1].rstrip("af")
            continue
        shared = int(found[4])
        reserves = [0, RESERVE] if int(arch[3:]) >= 90 and shared >= RESERVE else [0]
        for reserve in reserves:
            figures[arch, found[2]].append(
                {"registers": int(found[3]), "shared_bytes": shared - reserve}
            )
    return figures


class Sweep:
    def __init__(self, options: argparse.Namespace, passed_on: list[str]) -> None:
        self.options = options
        self.passed_on = passed_on

    def tool(self, name: str) -> str:
        roots = [self.options.cuda_path, "/usr/local/cuda", DATA / "gestell/cuda"]
        path = os.pathsep.join([*(f"{root}/bin" for root in roots if root), os.environ["PATH"]])
        if found := shutil.which(name, path=path):
            return found
        sys.exit(f"error: no {name}; install it (conda-forge: cuda-{name}), or give --cuda-path")

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=self.options.timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Fault(f"{command[0]} did not end in {self.options.timeout} s") from None

    def lower(self, *arguments: str | Path) -> Json:
        command = [self.options.gestell, "--format=json", "--experiments=0", "--no-cache", "-j1"]
        command += [f"--{name}={self.tool(name)}" for name in ("ptxas", "nvdisasm")]
        if self.options.cuda_path:
            command.append(f"--cuda-path={self.options.cuda_path}")
        done = self.run(*command, *arguments)
        errors = [line for line in done.stderr.splitlines() if "error" in line]
        if done.returncode == REFUSED and errors:
            raise Refusal(errors[0])
        if done.returncode:
            raise Fault(f"gestell-lower ended with status {done.returncode}: {done.stderr[-500:]}")
        report: Json = json.loads(done.stdout)
        return report

    def compare(self, kernels: list[Json], figures: Figures, whence: str, into: Outcome) -> None:
        for kernel in kernels:
            expected = figures.get((kernel["arch"].rstrip("af"), kernel["name"]), [])
            if kernel["not_analysed"]:
                problem = kernel["not_analysed"]
            elif any(all(kernel[key] == one[key] for key in one) for one in expected):
                continue
            else:
                ours = {key: kernel[key] for key in ("registers", "spill_bytes", "shared_bytes")}
                problem = f"{whence} gives {ours}, and NVIDIA's tool {expected}"
            into.faults.append(f"{kernel['name']} on {kernel['arch']}: {problem}")

    def check_ptx(self, report: Json, ptx: Path, into: Outcome) -> None:
        arch = report["kernels"][0]["arch"]
        cubin = ptx.with_name("reference.cubin")
        flags = report["inputs"][0]["ptxas_flags"]
        done = self.run(self.tool("ptxas"), "-v", *flags, ptx, "-o", cubin)
        figures = ptxas_figures(done.stderr + done.stdout, arch.rstrip("af"))
        self.compare(report["kernels"], figures, "the report", into)
        wanted = {kernel["name"] for kernel in report["kernels"]}
        bare = [kernel for kernel in self.lower(cubin)["kernels"] if kernel["name"] in wanted]
        self.compare(bare, figures, "the cubin", into)

    def check(self, file: Path, arch: str) -> Outcome:
        outcome = Outcome()
        with tempfile.TemporaryDirectory() as folder:
            try:
                own = [f"--arch={arch}"] if arch else []
                report = self.lower(file, *own, f"--save-temps={folder}", *self.passed_on)
                kernels = report["kernels"]
                outcome.kernels.update(kernel["arch"] for kernel in kernels)
                outcome.instructions = sum(len(kernel["instructions"]) for kernel in kernels)
                outcome.spilling = sum(bool(kernel["spill_bytes"]) for kernel in kernels)
                if report["inputs"][0]["ptxas_flags"] and is_text(report):
                    self.check_ptx(report, next(Path(folder).glob("*.ptx")), outcome)
                else:
                    listing = self.run(self.tool("cuobjdump"), "-res-usage", file).stdout
                    figures = cuobjdump_figures(listing, kernels[0]["arch"].rstrip("af"))
                    self.compare(kernels, figures, "the report", outcome)
            except Fault as fault:
                outcome.faults.append(str(fault))
            except Refusal as refusal:
                # Having taken the file, it must take the cubin made from it.
                (outcome.faults if outcome.kernels else outcome.refusals).append(str(refusal))
        for label, lines in (("fault", outcome.faults), ("refused", outcome.refusals)):
            for line in lines:
                print(f"{label}: {file} {arch}: {line}", flush=True)
        return outcome


def is_text(report: Json) -> bool:
    return report["inputs"][0]["format"] not in ("cubin", "fatbin", "object")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="What follows -- goes to gestell-lower: `-- --compiler=nvcc -- -DN=4`.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--arch", default="", help="sm_75,sm_90 (default: each file's own)")
    parser.add_argument("--cuda-path", type=Path, help="the toolkit to use")
    parser.add_argument("--gestell", type=Path, default=ROOT / "build/bin/gestell-lower")
    parser.add_argument("--timeout", type=int, default=900, help="seconds for each command")
    parser.add_argument("-j", dest="jobs", type=int, default=os.cpu_count())
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:split])
    if not os.access(options.gestell, os.X_OK):
        parser.error(f"no {options.gestell}; run utils/build.sh, or give --gestell")

    sweep = Sweep(options, words[split + 1 :])
    runs = [(file, arch) for file in options.files for arch in options.arch.split(",")]
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda run: sweep.check(*run), runs))

    kernels: Counter[str] = sum((outcome.kernels for outcome in outcomes), Counter())
    for arch in sorted(kernels, key=lambda name: (int(name[3:].rstrip("af")), name)):
        print(f"{arch}: {kernels[arch]}")
    faults = sum(len(outcome.faults) for outcome in outcomes)
    print(
        f"kernels: {sum(kernels.values())}",
        f"spilling: {sum(outcome.spilling for outcome in outcomes)}",
        f"instructions: {sum(outcome.instructions for outcome in outcomes)}",
        f"refused: {sum(len(outcome.refusals) for outcome in outcomes)}",
        f"faults: {faults}",
        sep=", ",
    )
    return 1 if faults or not kernels else 0


if __name__ == "__main__":
    sys.exit(main())
