"""Reads a suite: the kernels to run, how to launch them, and their cures."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib

CASES = Path(__file__).resolve().parents[2] / "test" / "Cases"


@dataclass
class Run:
    """One launch of one kernel."""

    label: str
    source: str
    kernel: str
    arch: str
    flags: list[str]
    grid: list[int]
    block: list[int]
    shared: int
    args: list[str]
    tolerance: float
    kind: str
    # Its cure is the fix that Gestell verifies.
    verified: bool
    # The label of the run that this one cures, if it does.
    cures: str = ""
    # These two are known once it is compiled.
    cubin: str = ""
    symbol: str = ""


def shape(value: int | list[int]) -> list[int]:
    sizes = [value] if isinstance(value, int) else value
    return [*sizes, 1, 1][:3]


def make_run(label: str, entry: dict[str, Any], folder: Path) -> Run:
    return Run(
        label=label,
        source=str(folder / entry["source"]),
        kernel=entry["kernel"],
        arch=entry.get("arch", "sm_90"),
        flags=entry.get("flags", "").split(),
        grid=shape(entry["grid"]),
        block=shape(entry["block"]),
        shared=entry.get("shared", 0),
        args=entry["args"].split(),
        tolerance=entry.get("tolerance", 0),
        kind=entry.get("kind", ""),
        verified=entry.get("verified", False),
        cures=entry.get("cures", ""),
    )


def read_suite(path: Path) -> list[Run]:
    """Every run of the suite; each cure comes straight after its fault."""
    suite = tomllib.loads(path.read_text())
    pairs = suite.get("pairs", {})
    runs = []
    for name, given in (pairs | suite.get("kernels", {})).items():
        entry = {"kernel": name} | given
        if "case" in entry:
            entry["source"] = CASES / entry["case"] / "kernel.cu"
            cure = {"source": CASES / entry["case"] / "fixed.cu"}
        elif "fixed" in entry or entry.get("verified"):
            cure = {}
        else:
            cure = {"kernel": entry["kernel"] + "_fixed"}
        runs.append(make_run(name, entry, path.parent))
        if name in pairs:
            fixed = entry | cure | entry.get("fixed", {}) | {"cures": name}
            runs.append(make_run(name + ".fixed", fixed, path.parent))
    return runs
