"""Holds gestell-lower to the known answers in a folder of cases (test/Cases/README.md)."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def report_on(folder: Path, case: Json, file: str, *options: str) -> Json:
    command = ["gestell-lower", file, f"--arch={case['arch']}", "--format=json", *options]
    command += [*case["args"], "--", *case["flags"]]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    kernel: Json = {k["name"]: k for k in json.loads(output)["kernels"]}[case["kernel"]]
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


def input_faults(folder: Path, case: Json) -> Iterator[str]:
    if "access" in case:
        kernel = report_on(folder, case, case["input"], "--experiments=0")
        yield from access_faults(kernel, case["access"])
        return
    answers = case["expect"]
    # By default a note gets no experiment.
    notes = any(answer.get("confirm") and answer.get("may_be_note") for answer in answers)
    options = ["--experiments=40"] if notes else []
    kernel = report_on(folder, case, case["input"], *options)
    if not answers:
        yield from warnings(kernel)
    for answer in answers:
        yield from culprit_faults(kernel, answer)


def diff_faults(folder: Path, case: Json, old: str, new: str, heading: str) -> Iterator[str]:
    """Bringing the fault in fails a gate. Taking it out may too, by uncovering another."""
    command = ["gestell-diff", old, new, f"--arch={case['arch']}", "--format=json"]
    command += ["--experiments=0", "--fail-on=regression", *case["args"], "--", *case["flags"]]
    run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if run.returncode not in ((1,) if heading == "regressions" else (0, 1)):
        yield f"from {old} to {new}, gestell-diff exits {run.returncode}"
        return
    kinds = {change["kind"] for k in json.loads(run.stdout)["kernels"] for change in k[heading]}
    for answer in case["expect"]:
        if kinds.isdisjoint({answer["kind"], *answer.get("or_kinds", ())}):
            yield f"from {old} to {new}, the {heading} lack {answer['kind']}"


def fix_faults(folder: Path, case: Json) -> Iterator[str]:
    kernel = report_on(folder, case, case["fixed"], "--experiments=0")
    yield from warnings(kernel, {answer["kind"] for answer in case["expect"]})
    yield from diff_faults(folder, case, case["fixed"], case["input"], "regressions")
    yield from diff_faults(folder, case, case["input"], case["fixed"], "improvements")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a case, or a folder of them")
    parser.add_argument("--fixed", action="store_true", help="check that each fix ends its fault")
    options = parser.parse_args()
    checked = wrong = 0
    for file in sorted(options.folder.rglob("case.json")):
        case = json.loads(file.read_text(encoding="utf-8"))
        if options.fixed and "fixed" not in case:
            continue
        checked += 1
        for fault in (fix_faults if options.fixed else input_faults)(file.parent, case):
            wrong += 1
            print(f"{file.parent.name}: {fault}", flush=True)
    print(f"{checked} cases, {wrong} wrong answers")
    return int(wrong > 0 or checked == 0)


if __name__ == "__main__":
    sys.exit(main())
