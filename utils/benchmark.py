#!/usr/bin/env python3
"""Measures what Gestell costs, as ratios to stock tools in the same run.

The two sides of a ratio take turns, and each counts with its median. With no file, it takes a
small kernel and a generated file of many. docs/measurements.md explains each row.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from reference import ROOT, Failed, Source, Tools, parse_arguments, run

SMALL = ROOT / "test/Cases/clean/saxpy/kernel.cu"
FAULTY = ROOT / "test/Cases/faulty/gemm-tile"
PER_FILE = ("plugin", "trace", "cache", "cubin")
PARTS = (*PER_FILE, "culprit", "estimate", "search", "fixes", "scale", "diff")
Command = Sequence[str]


class Cost(NamedTuple):
    seconds: float
    bytes: float


class Row(NamedTuple):
    work: str
    subject: str
    ours: float
    theirs: float
    unit: str
    goal: float

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        verdict = "" if ratio <= self.goal else " **missed**"
        figures = f"{self.ours:.3g} / {self.theirs:.3g} {self.unit}"
        return (
            f"| {self.work} | {self.subject} | {figures} | {ratio:.3f} | {self.goal:g}{verdict} |"
        )


def resident_pages(process: int) -> list[tuple[int, int]]:
    """Of a process and all below it: its own pages, and those of the files that it maps."""
    try:
        sizes = Path(f"/proc/{process}/statm").read_text(encoding="ascii").split()
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [int(word) for file in lists for word in file.read_text("ascii").split()]
    except OSError:
        return []
    resident, mapped = int(sizes[1]), int(sizes[2])
    return [(resident - mapped, mapped), *(p for child in children for p in resident_pages(child))]


def resident_bytes(process: int) -> int:
    """The mapped pages are mostly LLVM's libraries, which are in memory only once."""
    pages = resident_pages(process)
    mapped = max((mapped for _, mapped in pages), default=0)
    return (sum(own for own, _ in pages) + mapped) * os.sysconf("SC_PAGE_SIZE")


def generate(kernels: int, steps: int) -> str:
    """Kernels that differ from each other, of a length that grows with `steps`."""
    lines = []
    for k in range(kernels):
        lines.append(f"__global__ void stencil{k}(float *out, const float *in, int n) {{")
        lines.append("  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  float sum = in[i];")
        for s in range(steps):
            lines.append(f"  for (int j = 0; j < n; ++j) sum = sum * {k + s}.5f + in[i + j * n];")
            lines.append(f"  out[i + {s} * n] = sum;")
        lines.append("}")
    return "\n".join(lines) + "\n"


class Bench:
    def __init__(self, tools: Tools, folder: Path, repeats: int, cpu: bool) -> None:
        self.tools, self.folder, self.repeats, self.cpu = tools, folder, repeats, cpu
        self.numbers = count(1)
        self.ptx, self.cubin = str(folder / "plain.ptx"), str(folder / "plain.cubin")

    def new_cache(self) -> None:
        os.environ["GESTELL_CACHE_DIR"] = str(self.folder / f"cache{next(self.numbers)}")

    def cost(self, *commands: Command, sample: bool = False) -> Cost:
        """Of the commands in turn. Only sampling gives memory, and it slows them.

        A child's ru_maxrss will not do: it starts at the size of this process.
        """
        seconds, peak = 0.0, 0
        for command in commands:
            with tempfile.TemporaryFile("w+") as said:
                start = time.perf_counter()
                child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=said)
                while not (ended := os.wait4(child.pid, os.WNOHANG if sample else 0))[0]:
                    peak = max(peak, resident_bytes(child.pid))
                    time.sleep(0.005)
                wall = time.perf_counter() - start
                _, child.returncode, used = ended
                if child.returncode:
                    said.seek(0)
                    raise Failed(command, said.read())
            seconds += used.ru_utime + used.ru_stime if self.cpu else wall
        return Cost(seconds, peak)

    def in_turns(self, *sides: Callable[[], Cost]) -> list[Cost]:
        rounds = [[side() for side in sides] for _ in range(self.repeats)]
        return [
            Cost(statistics.median(c[0] for c in costs), statistics.median(c[1] for c in costs))
            for costs in zip(*rounds)
        ]

    def times(self, *sides: Sequence[Command]) -> list[float]:
        def measure(commands: Sequence[Command]) -> Callable[[], Cost]:
            return lambda: self.cost(*commands)

        return [cost.seconds for cost in self.in_turns(*map(measure, sides))]

    def megabytes(self, *sides: Sequence[Command]) -> list[float]:
        return [self.cost(*commands, sample=True).bytes / 2**20 for commands in sides]

    def plain(self, source: Source) -> list[list[str]]:
        """clang, ptxas and nvdisasm, as a person would run them."""
        paths = self.tools.paths
        return [
            [*self.tools.clang(source, self.tools.trace(source)), "-S", "-o", self.ptx],
            [paths["ptxas"], f"-arch={source.arch}", self.ptx, "-o", self.cubin],
            [paths["nvdisasm"], "-c", self.cubin],
        ]

    def watched(self, clang: Command) -> list[str]:
        return [*clang, f"-fpass-plugin={self.tools.paths['GestellPlugin.so']}", "-Rpass=^$"]

    def one_file(self, source: Source, parts: Sequence[str]) -> Iterator[Row]:
        name, plain = source.path.name, self.plain(source)
        if "plugin" in parts:
            sides = [self.watched(plain[0])], [plain[0]]
            yield Row("clang with the plugin / alone", name, *pair(self.times(*sides)), "s", 1.1)
            yield Row("the same, memory", name, *pair(self.megabytes(*sides)), "MB", 1.25)
        trace = self.tools.lower(source, "--experiments=0", "--no-cache")
        if "trace" in parts:
            work = "tracing / clang + ptxas + nvdisasm"
            yield Row(work, name, *pair(self.times([trace], plain)), "s", 1.1)
            yield Row("the same, memory", name, *pair(self.megabytes([trace], plain)), "MB", 1.5)
        if "cache" in parts:
            cached = self.tools.lower(source, "--experiments=0")

            def first() -> Cost:
                self.new_cache()
                return self.cost(cached)

            cold, warm = self.in_turns(first, lambda: self.cost(cached))
            yield Row("cached / the first run", name, warm.seconds, cold.seconds, "s", 0.1)
        if "cubin" in parts:
            self.cost(*plain[:2])
            yield self.checks(Path(self.cubin), name)

    def checks(self, cubin: Path, name: str) -> Row:
        ours = [*self.tools.program, str(cubin), "--no-cache"]
        seconds = self.times([ours], [[self.tools.paths["nvdisasm"], "-c", str(cubin)]])
        return Row("all checks on a cubin / nvdisasm -c", name, *pair(seconds), "s", 1.2)

    def sweep(self, source: Source, plain: list[list[str]]) -> tuple[float, int]:
        """Compiles once without each pass that the optimiser runs, as a search by hand does."""
        printed = run([*plain[0][:-2], "-o", "-", "-mllvm", "-print-pipeline-passes"])
        pipeline = re.sub(r"<[^()]*?>(?=[,()\n])", "", printed.splitlines()[0] + "\n")
        names = sorted(set(re.findall(r"([\w-]+)(?=[,)\n])", pipeline)) - {"require", "invalidate"})
        seconds = 0.0
        for name in names:
            try:
                without = [*plain[0], "-mllvm", f"-opt-disable={name}"]
                seconds += self.cost(without, *plain[1:]).seconds
            except Failed:
                print(f"note: {source.path.name} does not compile without {name}", file=sys.stderr)
        return seconds, len(names)

    def culprit(self) -> Iterator[Row]:
        case = json.loads((FAULTY / "case.json").read_text(encoding="utf-8"))
        faulty = Source(FAULTY / case["input"], case["arch"], case["flags"])
        default = self.tools.lower(faulty, "--no-cache", "--format=json", *case["args"])
        findings = json.loads(run(default))["kernels"][0]["findings"]
        if not any(finding["origin"]["confidence"] == "confirmed" for finding in findings):
            raise Failed(default, "no culprit was confirmed")
        plain = self.plain(faulty)
        ours, once = self.times([default], plain)
        yield Row("the default run / clang + ptxas + nvdisasm", FAULTY.name, ours, once, "s", 3)
        swept, names = self.sweep(faulty, plain)
        yield Row(f"a confirmed culprit / {names} recompiles", FAULTY.name, ours, swept, "s", 0.05)

        clean = Source(SMALL, "sm_90", [])
        modes: list[list[str]] = [[], ["--experiments=0"]]
        sides = ([self.tools.lower(clean, "--no-cache", *mode)] for mode in modes)
        yield Row("a clean file, default / tracing", "saxpy", *pair(self.times(*sides)), "s", 1.05)

    def estimate(self, source: Source) -> Row:
        """The estimate cannot be turned off, so a test program times it alone, on the cubin."""
        self.cost(*self.plain(source)[:2])
        timer = str(Path(self.tools.program[0]).with_name("print-model"))
        command = [timer, "--time-estimate", "--nvdisasm", self.tools.paths["nvdisasm"], self.cubin]
        ours = statistics.median(float(run(command)) for _ in range(self.repeats))
        (whole,) = self.times([self.tools.lower(source, "--no-cache")])
        return Row("the estimate / the default run", source.path.name, ours, whole, "s", 0.05)

    def search(self) -> Iterator[Row]:
        """On a small grid, where each of these kernels has a gain to find, prove and fix."""
        options = "--search", "--no-cache", "--grid=64", "--block=256", "--param=n=4096"
        one, few, many = (self.generated(kernels, 1) for kernels in (1, 4, 16))
        for source in one, Source(SMALL, "sm_90", []):
            ours = self.tools.lower(source, *(options if source is one else options[:2]))
            seconds = self.times([ours], self.plain(source))
            work = "a search / clang + ptxas + nvdisasm"
            yield Row(work, source.path.name, *pair(seconds), "s", 4)
        seconds = self.times(*([self.tools.lower(source, *options)] for source in (many, few)))
        yield Row("a search", "4 times the kernels", *pair(seconds), "s", 4.4)

    def fixes(self) -> Iterator[Row]:
        """Each kernel multiplies by a double, and its fix is the literal's suffix."""
        for kernels in 30, 200:
            path = self.folder / f"{kernels}-fixes.cu"
            body = "(float *v) {{ v[threadIdx.x] = v[threadIdx.x] * {}.3 + 1; }}\n"
            lines = (f"__global__ void scale{k}" + body.format(k) for k in range(kernels))
            path.write_text("".join(lines), encoding="utf-8")
            default = self.tools.lower(Source(path, "sm_90", []), "--no-cache")
            if run(default).count("compiled and checked") != kernels:
                raise Failed(default, "not every kernel got its fix")
            traced = self.tools.lower(Source(path, "sm_90", []), "--no-cache", "--experiments=0")
            seconds = self.times([default], [traced])
            yield Row("the default run / tracing", f"{kernels} fixes", *pair(seconds), "s", 4)

    def own_work(self, kernels: int, steps: int) -> Callable[..., Cost]:
        """gestell-lower on annotated PTX, with only the results of ptxas and nvdisasm cached."""
        source = self.generated(kernels, steps)
        ptx = str(source.path.with_suffix(".ptx"))
        run([*self.watched(self.plain(source)[0][:-2]), "-o", ptx])

        def measure(sample: bool = False) -> Cost:
            # A launch that was never seen keeps the report itself out of the cache.
            launch = f"--dynamic-shared={next(self.numbers)}"
            command = [*self.tools.program, ptx, "--experiments=0", "-j1", launch]
            return self.cost(command, sample=sample)

        measure()
        return measure

    def scale(self) -> Iterator[Row]:
        self.new_cache()
        for name, usual, tenfold in (
            ("10 times the kernels", (20, 8), (200, 8)),
            ("a kernel 10 times as long", (1, 40), (1, 400)),
        ):
            sides = self.own_work(*tenfold), self.own_work(*usual)
            large, small = self.in_turns(*sides)
            yield Row("Gestell's own time", name, large.seconds, small.seconds, "s", 12)
            sizes = [side(sample=True).bytes / 2**20 for side in sides]
            yield Row("its memory", name, *pair(sizes), "MB", 10)

    def diff(self) -> Iterator[Row]:
        """Two saved reports of a long kernel, with its loops unrolled differently."""
        source = self.generated(1, 330)
        reports, disassemblies = [], []
        for factor in (4, 8):
            stem = self.folder / f"unrolled{factor}"
            rolled = source.path.read_text("utf-8")
            unrolled = rolled.replace("  for", f"#pragma unroll {factor}\n  for")
            stem.with_suffix(".cu").write_text(unrolled, encoding="utf-8")
            reports.append(f"{stem}.json")
            options = ["--experiments=0", "--format=json", f"--save-temps={self.folder}"]
            run([*self.tools.program, f"{stem}.cu", "--arch=sm_90", *options, "-o", reports[-1]])
            disassemblies.append([self.tools.paths["nvdisasm"], "-c", f"{stem}.sm_90.cubin"])
        kernels = (json.loads(Path(file).read_text("utf-8"))["kernels"][0] for file in reports)
        name = " and ".join(str(len(k["instructions"])) for k in kernels) + " instructions"
        ours = [str(Path(self.tools.program[0]).with_name("gestell-diff")), *reports]
        seconds = self.times([ours], disassemblies)
        yield Row("a diff / nvdisasm -c on both", name, *pair(seconds), "s", 1)
        yield Row("its memory / the limit", name, self.megabytes([ours])[0], 200, "MB", 1)

    def generated(self, kernels: int, steps: int) -> Source:
        path = self.folder / f"{kernels}-kernels-of-{steps}-loops.cu"
        path.write_text(generate(kernels, steps), encoding="utf-8")
        return Source(path, "sm_90", [])


def pair(values: Sequence[float]) -> tuple[float, float]:
    return values[0], values[1]


def rows(bench: Bench, sources: list[Source], options: argparse.Namespace) -> Iterator[Row]:
    parts = options.only.split(",")
    if set(PER_FILE) & set(parts):
        for source in sources or [Source(SMALL, "sm_90", []), bench.generated(100, 8)]:
            yield from bench.one_file(source, parts)
    for cubin in options.cubin:
        yield bench.checks(cubin, cubin.name)
    if "culprit" in parts:
        yield from bench.culprit()
    if "estimate" in parts:
        gemm = Source(ROOT / "test/Cases/clean/sgemm-regtile/kernel.cu", "sm_90", [])
        yield from map(bench.estimate, sources or [gemm, bench.generated(100, 8)])
    if "search" in parts:
        yield from bench.search()
    if "fixes" in parts:
        yield from bench.fixes()
    if "scale" in parts:
        yield from bench.scale()
    if "diff" in parts:
        yield from bench.diff()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cubin", type=Path, action="append", default=[], help="a further cubin")
    parser.add_argument("--only", default=",".join(PARTS), help="of: %(default)s")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options, sources = parse_arguments(parser)
    if unknown := set(options.only.split(",")) - set(PARTS):
        parser.error(f"--only takes {', '.join(PARTS)}; not {', '.join(sorted(unknown))}")
    tools = Tools(options.tool, options.option)
    clock = "CPU" if options.cpu else "Wall"
    print(f"{clock} time, median of {options.repeats}, {len(os.sched_getaffinity(0))} cores\n")
    print("| work | on | measured | ratio | goal: at most |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        try:
            for row in rows(
                Bench(tools, Path(folder), options.repeats, options.cpu), sources, options
            ):
                print(row, flush=True)
        except Failed as error:
            print(f"error: {error}", file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
