"""Prints the benchmark's results as Markdown tables."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

from suite import Run

# By a run's label, its kernel in a JSON report.
Kernels = dict[str, Any]


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(cells), "|")
    print()


def severity(kernel: Any, kind: str) -> str:
    found = {finding["severity"] for finding in kernel["findings"] if finding["kind"] == kind}
    return "warning" if "warning" in found else "note" if found else "none"


def print_pairs(runs: list[Run], measured: Any, predicted: Kernels, profiled: Kernels) -> None:
    rows = []
    for run in (run for run in runs if run.cures):
        slow, fast = (measured["microseconds"][label] for label in (run.cures, run.label))
        verdicts = [severity(kernels[run.cures], run.kind) for kernels in (predicted, profiled)]
        figures = [f"{slow:.0f}", f"{fast:.0f}", f"{slow / fast:.2f}"]
        rows.append([run.kind, run.cures, *figures, measured["results"][run.cures], *verdicts])
    headings = ["kind", "kernel", "faulty, us", "fixed, us", "ratio", "results"]
    print_table([*headings, "without a profile", "with it"], rows)


def print_limits(profiled: Kernels) -> None:
    rows, ratios, agreed = [], [], 0
    for label, kernel in profiled.items():
        schedule, profile = kernel["schedule"] or {}, kernel["profile"]
        agreed += schedule.get("limit") == profile["limit"]
        unit = f" ({profile['limit_unit']})" if profile["limit_unit"] else ""
        cycles = ["", ""]
        if trip := profile["trip"]:
            expected = (kernel["loops"][trip["loop"]]["schedule"] or {}).get("cycles")
            if expected:
                cycles = [f"{expected:.0f}", f"{trip['cycles']:.0f}"]
                ratios.append(max(expected / trip["cycles"], trip["cycles"] / expected))
        rows.append([label, schedule.get("limit", "unknown"), profile["limit"] + unit, *cycles])
    print_table(["kernel", "predicted limit", "measured", "predicted cycles", "measured"], rows)
    print(f"The limit agrees on {agreed} of {len(rows)} kernels ({agreed / len(rows):.0%}).")
    commonest, count = Counter(k["profile"]["limit"] for k in profiled.values()).most_common(1)[0]
    print(f"Always answering {commonest} would agree on {count}.")
    if ratios:
        print(
            f"Of {len(ratios)} loops, {sum(ratio <= 1.25 for ratio in ratios)} are within a factor "
            f"of 1.25 of their predicted cycles, and {sum(ratio <= 2 for ratio in ratios)} within "
            f"2; the median factor is {statistics.median(ratios):.2f}."
        )


def print_tables(runs: list[Run], measured: Any, predicted: Kernels, profiled: Kernels) -> None:
    print(f"Measured on {measured['device']}.\n")
    if any(run.cures for run in runs):
        print_pairs(runs, measured, predicted, profiled)
    print_limits(profiled)
