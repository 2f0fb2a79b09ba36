"""Holds gestell-lower to the known answer of one case (see README.md)."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def save_report(case_file: Path, case: Json, file: str, report: Path, *options: str) -> Json:
    """Analyses one of the case's files into `report`, and returns the case's kernel."""
    command = ["gestell-lower", file, f"--arch={case['arch']}", "--format=json", "-o", str(report)]
    command += [*options, *case["args"], "--", *case["flags"]]
    subprocess.run(command, cwd=case_file.parent, check=True)
    kernels = json.loads(report.read_text(encoding="utf-8"))["kernels"]
    kernel: Json = {k["name"]: k for k in kernels}[case["kernel"]]
    return kernel


def summary(finding: Json) -> str:
    line = (finding["source"] or {}).get("line")
    return f"{finding['severity']} {finding['kind']} at line {line}"


def access_faults(kernel: Json, measured: Json) -> Iterator[str]:
    accesses = [
        instruction.get("access") or {}
        for instruction in kernel["instructions"]
        if instruction["opcode"].partition(".")[0] == measured["opcode"]
    ]
    if len(accesses) != 1:
        yield f"{len(accesses)} {measured['opcode']} instructions, not 1"
        return
    for figure in ("actual", "ideal"):
        if accesses[0].get(figure) != measured[figure]:
            yield f"{figure} is {accesses[0].get(figure)}; a GPU counted {measured[figure]}"


def culprit_faults(kernel: Json, answer: Json) -> Iterator[str]:
    """A reader sees the first matching finding first, so that one must be right."""
    kinds = {answer["kind"], *answer.get("or_kinds", ())}
    for finding in kernel["findings"]:
        if (
            finding["kind"] in kinds
            and (finding["source"] or {}).get("line") in answer["lines"]
            and (finding["severity"] == "warning" or answer.get("may_be_note"))
        ):
            break
    else:
        found = "; ".join(map(summary, kernel["findings"]))
        yield f"no {answer['kind']} on lines {answer['lines']}; found: {found}"
        return
    origin = finding["origin"]
    if origin["stage"] not in {answer["stage"], *answer.get("or_stages", ())}:
        yield f"{summary(finding)}: the stage is {origin['stage']}, not {answer['stage']}"
    elif origin["stage"] in ("llvm", "mlir") and origin["pass"] not in answer["passes"]:
        yield f"{summary(finding)}: the pass is {origin['pass']}, not one of {answer['passes']}"
    elif answer.get("confirm") and origin["confidence"] != "confirmed":
        yield f"{summary(finding)}: no experiment confirmed {origin['pass']}"


def warnings(kernel: Json, kinds: set[str] | None = None) -> Iterator[str]:
    for finding in kernel["findings"]:
        if finding["severity"] == "warning" and (kinds is None or finding["kind"] in kinds):
            yield f"false alarm: {summary(finding)}"


def experiment_options(case: Json) -> list[str]:
    if "access" in case:
        return ["--experiments=0"]
    # By default a note gets no experiment.
    notes = any(answer.get("confirm") and answer.get("may_be_note") for answer in case["expect"])
    return ["--experiments=40"] if notes else []


def diff_faults(case: Json, old: Path, new: Path, heading: str) -> Iterator[str]:
    """Bringing the fault in fails a gate. Taking it out may too, by uncovering another."""
    command = ["gestell-diff", str(old), str(new), "--format=json", "--fail-on=regression"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    # A fault that may be a note may also be worth its price, and then the time decides.
    if run.returncode in (0, 1) and all(answer.get("may_be_note") for answer in case["expect"]):
        changes = json.loads(run.stdout)["kernels"][0]
        if changes["price" if heading == "regressions" else "no_gain"]:
            return
    if run.returncode not in ((1,) if heading == "regressions" else (0, 1)):
        yield f"from {old.stem} to {new.stem}, gestell-diff exits {run.returncode}: {run.stderr}"
        return
    kinds = {change["kind"] for k in json.loads(run.stdout)["kernels"] for change in k[heading]}
    for answer in case["expect"]:
        if kinds.isdisjoint({answer["kind"], *answer.get("or_kinds", ())}):
            yield f"from {old.stem} to {new.stem}, the {heading} lack {answer['kind']}"


def faults(case_file: Path, scratch: Path) -> Iterator[str]:
    """Each file is compiled once; the diffs read the saved reports."""
    case = json.loads(case_file.read_text(encoding="utf-8"))
    faulty, fixed = scratch / "input.json", scratch / "fixed.json"
    kernel = save_report(case_file, case, case["input"], faulty, *experiment_options(case))
    if "access" in case:
        yield from access_faults(kernel, case["access"])
        return
    if not case["expect"]:
        yield from warnings(kernel)
    for answer in case["expect"]:
        yield from culprit_faults(kernel, answer)
    if "fixed" in case:
        kernel = save_report(case_file, case, case["fixed"], fixed, "--experiments=0")
        yield from warnings(kernel, {answer["kind"] for answer in case["expect"]})
        yield from diff_faults(case, fixed, faulty, "regressions")
        yield from diff_faults(case, faulty, fixed, "improvements")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path, help="a case.json")
    parser.add_argument("scratch", type=Path, help="a folder for the reports")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    found = list(faults(options.case, options.scratch.resolve()))
    for fault in found:
        print(fault)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
