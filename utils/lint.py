#!/usr/bin/env python3
"""Runs the formatter and the linters on the given files and folders, or on all."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from reference import ROOT, Tools

DATA = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "gestell"
LINTERS = ("clang-format", "clang-tidy", "shellcheck", "ruff", "mypy", "eslint")


class Job(NamedTuple):
    name: str
    command: list[str]


def project_files(paths: list[str]) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    listed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    files = sorted({Path(name) for name in listed.split("\0") if name})
    return [f for f in files if (ROOT / f).is_file()]


def tool(name: str) -> str:
    path = os.pathsep.join([str(DATA / "lint/bin"), os.environ["PATH"]])
    major = (ROOT / "llvm-version").read_text(encoding="utf-8").split(".")[0]
    found = shutil.which(f"{name}-{major}", path=path) or shutil.which(name, path=path)
    if not found:
        sys.exit(f"error: {name} is not installed; .ci/run installs the linters")
    return found


def compile_flags(build: Path) -> dict[Path, list[str]]:
    """For the folder of each target, the flags that bear on parsing its sources."""
    database = build / "compile_commands.json"
    if not database.exists():
        sys.exit(f"error: clang-tidy needs {database}; run utils/build.sh")
    flags = {}
    for entry in json.loads(database.read_text(encoding="utf-8")):
        words = shlex.split(entry["command"])
        folder = Path(entry["directory"], words[words.index("-o") + 1].partition("CMakeFiles")[0])
        flags[folder.resolve().relative_to(build)] = [
            word
            for before, word in zip(["", *words], words)
            if word.startswith(("-D", "-U", "-I", "-std=", "-fno-ex", "-fno-rtti"))
            or "-isystem" in (before, word)
        ]
    return flags


def tidy_jobs(sources: list[Path], build: Path) -> Iterator[Job]:
    """A target's sources are parsed as one file.

    That is several times as quick, and it finds the file-local names that would
    clash in whichever batches the build makes.
    """
    known = compile_flags(build)
    # A test includes one of the toolkit's headers.
    cuda = ["-idirafter", Tools(build / "bin/gestell-lower").paths["cuda_runtime.h"]]
    batches: dict[Path, list[Path]] = {}
    for source in sources:
        target = next(f for f in source.parents if (ROOT / f / "CMakeLists.txt").exists())
        batches.setdefault(target if source.parts[0] != "test" else source, []).append(source)
    (build / "lint").mkdir(exist_ok=True)
    for name, batch in sorted(batches.items(), key=lambda item: -len(item[1])):
        joined = build / "lint" / ("-".join(name.parts) + ".cpp")
        lines = [f'#include "{ROOT / source}" // NOLINT\n' for source in batch]
        joined.write_text("".join(lines), encoding="utf-8")
        # What is not in the build, such as an example, parses as a library does.
        flags = known.get(name) or known.get(name.parent) or known[Path("lib/Provenance")]
        options = ["--quiet", "--config-file=.clang-tidy", str(joined)]
        yield Job(f"clang-tidy {name}", [tool("clang-tidy"), *options, "--", *flags, *cuda])


def is_shell(file: Path) -> bool:
    if file.suffix or not os.access(ROOT / file, os.X_OK):
        return file.suffix in (".sh", ".bash")
    return bool(re.match(rb"#!.*\b(ba)?sh\b", (ROOT / file).read_bytes()))


def jobs(files: list[Path], linters: list[str], build: Path) -> Iterator[Job]:
    def on(name: str, options: list[str], chosen: list[Path]) -> Iterator[Job]:
        if chosen and name in linters:
            yield Job(name, [tool(name), *options, *map(str, chosen)])

    cxx = [f for f in files if f.suffix in (".cpp", ".h")]
    python = [f for f in files if f.suffix == ".py"]
    if "clang-tidy" in linters and (sources := [f for f in cxx if f.suffix == ".cpp"]):
        yield from tidy_jobs(sources, build)
    yield from on("clang-format", ["--dry-run", "--Werror"], cxx)
    yield from on("shellcheck", ["--external-sources"], [f for f in files if is_shell(f)])
    yield from on("ruff", ["check", "--quiet"], python)
    yield from on("eslint", [], [f for f in files if f.suffix == ".js"])
    # One run each, because several scripts share a name.
    for script in python:
        is_test = script.name.startswith("lit.") or "Inputs" in script.parts
        if not is_test and "mypy" in linters:
            options = ["--strict", "--no-error-summary", "--scripts-are-modules"]
            yield Job(f"mypy {script}", [tool("mypy"), *options, str(script)])


def run(job: Job) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        job.command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--only", default=",".join(LINTERS), help="linters, comma-separated")
    parser.add_argument("--build-dir", type=Path, default=ROOT / "build")
    parser.add_argument("-j", type=int, default=os.cpu_count(), help="jobs at once")
    options = parser.parse_args()
    linters = options.only.split(",")
    if unknown := sorted(set(linters) - set(LINTERS)):
        parser.error(f"no linter is called {unknown[0]}; choose from {', '.join(LINTERS)}")

    files = project_files([str(path.resolve()) for path in options.paths])
    work = list(jobs(files, linters, options.build_dir.resolve()))
    if not work:
        sys.exit("error: there is nothing to lint in those paths")
    failed = 0
    with ThreadPoolExecutor(options.j) as pool:
        for job, result in zip(work, pool.map(run, work)):
            if result.returncode != 0:
                failed += 1
                print(f"FAIL: {job.name}\n{result.stdout}", flush=True)
    print(f"lint: {len(work) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
