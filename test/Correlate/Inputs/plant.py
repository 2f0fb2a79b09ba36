"""Plants faults under random or stock names, at random places in -O3, and asks who did it.

Each run gives every kernel of the input one fault and two harmless decoys.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import string
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


def function_level_gaps(pipeline: str) -> list[int]:
    """The commas at which a function pass may go, once sroa has made values."""
    gaps, nest = [], []
    for token in re.finditer(r"([\w-]+)(?:<[^(),]*>)?\(|\)|,", pipeline):
        if token[1]:
            nest.append(token[1])
        elif token[0] == ")":
            nest.pop()
        elif nest[-1:] == ["function"] and token.start() > pipeline.index("sroa"):
            gaps.append(token.start())
    return gaps


def stock_name(rng: random.Random) -> str:
    """One pass of each role that may be left out."""
    names = "sroa mem2reg loop-rotate dce infer-address-spaces inline loop-unroll instcombine"
    return rng.choice(f"{names} simplifycfg reassociate gvn licm early-cse sink".split())


def random_name(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=10))


def plant(
    pipeline: str, kernels: list[str], rng: random.Random, name: Callable[[random.Random], str]
) -> tuple[str, dict[str, str]]:
    """The pipeline with its additions, and the guilty name for each kernel."""
    gaps = function_level_gaps(pipeline)
    guilty, additions = {}, []
    for kernel in kernels:
        guilty[kernel] = name(rng)
        additions.append(f"as-{guilty[kernel]}<{kernel.replace('_', '-')};{kernel}>")
        additions += [f"as-{name(rng)}<decoy;{kernel}>" for _ in range(2)]
    for gap, addition in sorted(((rng.choice(gaps), a) for a in additions), reverse=True):
        pipeline = f"{pipeline[:gap]},{addition}{pipeline[gap:]}"
    return pipeline, guilty


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ir", type=Path)
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stock-names", action="store_true")
    options = parser.parse_args()
    name = stock_name if options.stock_names else random_name
    kernels = re.findall(r"define .*ptx_kernel void @(\w+)", options.ir.read_text())
    stock = output_of("opt", "-O3", "-print-pipeline-passes", "-disable-output", options.ir)
    rng = random.Random(options.seed)
    tally: Counter[str] = Counter()
    for _ in range(options.runs):
        pipeline, guilty = plant(stock.strip(), kernels, rng, name)
        report = output_of(
            *("gestell-lower", options.ir, "--format=json", "--experiments=6", "--no-cache"),
            *(f"--passes={pipeline}", "--", f"--load-pass-plugin={options.plugin}"),
        )
        for kernel in json.loads(report)["kernels"]:
            victim = kernel["name"]
            origins = [
                f["origin"] for f in kernel["findings"] if f["kind"] == victim.replace("_", "-")
            ]
            if not origins or origins[0]["stage"] == "unknown":
                verdict = "unknown"
            else:
                verdict = "right" if origins[0]["pass"] == guilty[victim] else "wrong"
                tally["confirmed"] += origins[0]["confidence"] == "confirmed"
            tally[verdict] += 1
            if verdict != "right":
                print(f"{victim}: planted by {guilty[victim]}, but got {origins[:1]}")
    print(f"kinds: {len(kernels)}, trials: {options.runs * len(kernels)}")
    print(", ".join(f"{key}: {tally[key]}" for key in ("right", "unknown", "wrong", "confirmed")))


if __name__ == "__main__":
    main()
