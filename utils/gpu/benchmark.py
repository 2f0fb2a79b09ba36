#!/usr/bin/env python3
"""Checks Gestell's findings and its schedule analysis against a GPU.

Only `measure` needs the GPU, and it needs no Gestell: the folder can travel.
"""

import argparse
import dataclasses
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cure import NoCureError, edited_copy, verified_fixes
from device import Device, DeviceError
from suite import Run, read_suite
from tables import print_tables

HERE = Path(__file__).resolve().parent
# All that Gestell reads, in half the passes of `--set full`.
SECTIONS = (
    "SpeedOfLight",
    "SpeedOfLight_RooflineChart",
    "ComputeWorkloadAnalysis",
    "WarpStateStats",
    "WorkloadDistribution",
    "LaunchStats",
    "Occupancy",
    "SourceCounters",
)


def lower(tool: Path, arguments: list[str], *, prove: bool = False) -> Any:
    command = [str(tool), "--format=json", *([] if prove else ["--experiments=0"]), *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def build_cubin(tool: Path, arguments: list[str], cubin: Path) -> list[Any]:
    """Keeps the very cubin that Gestell analyses, and returns its kernels."""
    with tempfile.TemporaryDirectory() as stages:
        report = lower(tool, [f"--save-temps={stages}", *arguments])
        cubin.write_bytes(next(Path(stages).glob("*.cubin")).read_bytes())
    return list(report["kernels"])


def compile_arguments(run: Run) -> list[str]:
    return [run.source, f"--arch={run.arch}", "--", *run.flags]


def kernel_arguments(run: Run) -> list[str]:
    launch = [f"--block={','.join(map(str, run.block))}", f"--dynamic-shared={run.shared}"]
    return [f"--kernel=^{run.symbol}$", *launch, *compile_arguments(run)]


def take_verified_fix(tool: Path, faulty: Run, fixed: Run, folder: Path) -> None:
    kernel = lower(tool, kernel_arguments(faulty), prove=True)["kernels"][0]
    fixes = verified_fixes(kernel, faulty.kind)
    print(f"{faulty.label}:", "; ".join(fix["text"] for fix in fixes), flush=True)
    source = Path(faulty.source).resolve()
    fixed.source = str(edited_copy(source, fixes, folder.resolve() / fixed.label))
    fixed.flags = [*fixed.flags, f"-I{source.parent}"]


def compile_suite(options: argparse.Namespace) -> int:
    folder: Path = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    build_cubin(options.tool, [str(HERE / "support.cu")], folder / "support.cubin")
    runs = read_suite(options.suite.resolve())
    built: dict[tuple[str, ...], tuple[str, list[Any]]] = {}
    for index, run in enumerate(runs):
        if run.cures and run.verified:
            take_verified_fix(options.tool, runs[index - 1], run, folder)
        arguments = compile_arguments(run)
        if tuple(arguments) not in built:
            cubin = f"{run.label}.cubin"
            built[tuple(arguments)] = cubin, build_cubin(options.tool, arguments, folder / cubin)
        run.cubin, kernels = built[tuple(arguments)]
        pattern = re.compile(rf"\b{re.escape(run.kernel)}(?!\w)")
        symbols = [k["name"] for k in kernels if pattern.search(k["demangled"])]
        if len(symbols) != 1:
            sys.exit(f"{run.source} has {len(symbols)} kernels called {run.kernel}")
        run.symbol = symbols[0]
    (folder / "runs.json").write_text(json.dumps([dataclasses.asdict(run) for run in runs]))
    return 0


def read_runs(folder: Path) -> list[Run]:
    return [Run(**fields) for fields in json.loads((folder / "runs.json").read_text())]


def launch_for_profiler(options: argparse.Namespace) -> int:
    device = Device(options.folder / "support.cubin")
    for run in read_runs(options.folder):
        device.profile(run)
    return 0


def collect_profile(folder: Path) -> None:
    report = str(folder / "profile.ncu-rep")
    program = [sys.executable, __file__, "launch", str(folder)]
    collect = [f"--section={name}" for name in SECTIONS]
    collect += ["--clock-control=none", "--profile-from-start=off"]
    subprocess.run(["ncu", *collect, "-f", "-o", report, *program], check=True)
    for page in ("raw", "source"):
        with (folder / f"{page}.csv").open("w") as export:
            subprocess.run(
                ["ncu", "-i", report, "--csv", "--page", page], check=True, stdout=export
            )


def measure(options: argparse.Namespace) -> int:
    device = Device(options.folder / "support.cubin")
    runs = {run.label: run for run in read_runs(options.folder)}
    times, results = {}, {}
    for label, run in runs.items():
        print(label, end=": ", flush=True)
        times[label] = device.microseconds(run)
        if run.cures:
            results[run.cures] = device.compare(runs[run.cures], run)
        print(f"{times[label]:.1f} us", results.get(run.cures, ""), flush=True)
    measured = {"device": device.name(), "microseconds": times, "results": results}
    (options.folder / "times.json").write_text(json.dumps(measured, indent=1))
    collect_profile(options.folder)
    return 0 if set(results.values()) <= {"equal"} else 1


def split_profile(folder: Path, runs: list[Run]) -> None:
    """Gives each run its own export, as a fault and its cure may share a name."""
    heading, units, *rows = (folder / "raw.csv").read_text().splitlines(keepends=True)
    pages = re.split(r'^(?="Kernel Name")', (folder / "source.csv").read_text(), flags=re.M)
    # The first is empty, and the profiler prints some twice over.
    pages = [page for before, page in zip(pages, pages[1:], strict=False) if page != before]
    for run, row, page in zip(runs, rows, pages, strict=True):
        (folder / f"{run.label}.csv").write_text(heading + units + row + page)


def report(options: argparse.Namespace) -> int:
    folder: Path = options.folder
    runs = read_runs(folder)
    split_profile(folder, runs)
    predicted, profiled = {}, {}
    for run in runs:
        saved = folder / f"{run.label}.json"
        # A severity may rest on the source; a schedule needs only the SASS.
        is_fault = run.kind and not run.cures
        binary = dataclasses.replace(run, source=str(folder / run.cubin), flags=[])
        alone = lower(options.tool, kernel_arguments(run if is_fault else binary))
        saved.write_text(json.dumps(alone))
        joined = lower(options.tool, [str(saved), f"--profile={folder / run.label}.csv"])
        predicted[run.label], profiled[run.label] = alone["kernels"][0], joined["kernels"][0]
    print_tables(runs, json.loads((folder / "times.json").read_text()), predicted, profiled)
    return 0


STEPS = {
    "compile": compile_suite,
    "measure": measure,
    "launch": launch_for_profiler,
    "report": report,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=STEPS, help="compile, measure, then report")
    parser.add_argument("folder", type=Path, help="holds the cubins and the measurements")
    parser.add_argument("--suite", type=Path, default=HERE / "suite.toml")
    parser.add_argument("--tool", type=Path, default=HERE.parents[1] / "build/bin/gestell-lower")
    options = parser.parse_args()
    try:
        return STEPS[options.step](options)
    except (DeviceError, NoCureError, OSError, subprocess.CalledProcessError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
