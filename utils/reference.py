"""The compile that Gestell is measured against: stock clang, with no part of Gestell in it."""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
Json = dict[str, Any]


class Failed(Exception):
    """A command that did not succeed, with the end of what it said."""

    def __init__(self, command: Sequence[str], said: str) -> None:
        super().__init__(f"{shlex.join(command)}\n{said.strip()[-1500:]}")


class Source(NamedTuple):
    path: Path
    arch: str
    flags: list[str]


def run(command: Sequence[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise Failed(command, done.stderr)
    return done.stdout


class Tools:
    """The programs that gestell-lower would run."""

    def __init__(self, lower: Path, options: Sequence[str] = ()) -> None:
        if not lower.is_file():
            sys.exit(f"error: {lower} is not built; run utils/build.sh, or give --tool")
        self.program = [str(lower.resolve()), *options]
        rows = (line.split("\t") for line in run([*self.program, "--print-tools"]).splitlines())
        self.paths = {name: path for name, _, path in rows}

    def lower(self, source: Source, *options: str) -> list[str]:
        target = f"--arch={source.arch}"
        return [*self.program, str(source.path), target, *options, "--", *source.flags]

    def trace(self, source: Source, *options: str) -> Json:
        command = self.lower(source, "--experiments=0", "--no-cache", "--format=json", *options)
        return dict(json.loads(run(command)))

    def clang(self, source: Source, traced: Json) -> list[str]:
        """The device compile, less its action, with the flags that the report records."""
        return [
            *(self.paths["clang"], "-x", "cuda", "--cuda-device-only", str(source.path)),
            f"--cuda-gpu-arch={source.arch}",
            f"--cuda-path={Path(self.paths['libdevice']).parents[2]}",
            f"--ptxas-path={self.paths['ptxas']}",
            *("-isystem", self.paths["cuda_runtime.h"], "-w"),
            *traced["inputs"][0]["flags"],
        ]


def parse_arguments(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[Source]]:
    """Adds the options that name sources, and gives those with their flags."""
    parser.add_argument("paths", nargs="*", type=Path, help="CUDA files, or folders of cases")
    parser.add_argument("--list", type=Path, help="a file with 'PATH [sm_NN] [FLAG...]' lines")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--tool", type=Path, default=ROOT / "build/bin/gestell-lower")
    parser.add_argument(
        "--option", action="append", default=[], help="for gestell-lower: --option=--cuda-path=DIR"
    )
    parser.epilog = "What follows -- is for the compiler."
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options, flags = parser.parse_args(words[:split]), words[split + 1 :]

    sources = []
    for path in options.paths:
        if not path.is_dir():
            sources.append(Source(path, options.arch, flags))
        for file in sorted(path.rglob("case.json")):
            case = json.loads(file.read_text(encoding="utf-8"))
            sources += [
                Source(file.parent / name, case["arch"], [*case["flags"], *flags])
                for name in (case["input"], case.get("fixed") or "")
                if name.endswith(".cu")
            ]
    for line in options.list.read_text(encoding="utf-8").splitlines() if options.list else []:
        if rest := shlex.split(line, comments=True):
            path = options.list.parent / rest.pop(0)
            arch = rest.pop(0) if rest and rest[0].startswith("sm_") else options.arch
            sources.append(Source(path, arch, [*rest, *flags]))
    return options, sources
