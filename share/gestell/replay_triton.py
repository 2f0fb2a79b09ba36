"""Compiles a cached Triton kernel again, in Triton itself and with no GPU.

gestell-lower runs this with the user's Python. Each compile leaves a cache folder of its own
under OUT, and is listed on one line of JSON. It leaves no cubin if it fails or has no effect.
The first changes nothing, and a second run with --vary adds the others.
"""

from __future__ import annotations

import argparse
import importlib
import json
import multiprocessing
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

# The passes without which the code is still right. Others, such as fence_insertion, can be left
# out with no complaint from the compiler. Without accelerate_matmul, no kernel is ever faster.
OPTIONAL_PASSES = frozenset(
    {
        *("canonicalizer", "coalesce", "coalesce_async_copy", "combine"),
        *("combine_tensor_select_and_if", "cse", "fuse_nested_loops", "interleave_tmem"),
        *("loop_aware_cse", "loop_unroll", "optimize_accumulator_init", "optimize_dot_operands"),
        *("optimize_thread_locality", "optimize_tmem_layouts", "pipeline", "prefetch"),
        *("reduce_data_duplication", "remove_layout_conversions", "reorder_broadcast"),
        *("reorder_instructions", "sccp", "triton_licm"),
    }
)
# Triton passes only boolean options on to its LLVM.
LLVM_SWITCHES = {
    "loop-reduce": "disable-lsr",
    "early-machinelicm": "disable-machine-licm",
    "machine-cse": "disable-machine-cse",
    "machine-sink": "disable-machine-sink",
    "codegenprepare": "disable-cgp",
}
SIGNATURE = re.compile(r"^ *tt\.func public .*$", re.MULTILINE)
# An integer or a pointer that has no attributes.
PLAIN_ARGUMENT = re.compile(r"%([\w.]+): (i32|i64|!tt\.ptr<\w+>)(?= loc|[,)])")
MOST_WARPS = 32


class Change(NamedTuple):
    # none, mlir-pass, llvm-pass, setting or divisible.
    kind: str
    names: tuple[str, ...] = ()
    value: int | None = None


class Cached:
    def __init__(self, cubin: Path) -> None:
        self.stem = cubin.stem
        self.source = cubin.with_suffix(".source").read_text("utf-8")
        self.metadata = json.loads(cubin.with_suffix(".json").read_text("utf-8"))
        self.settings = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in self.metadata.items()
        }
        libraries = self.metadata.get("extern_libs", [])
        self.settings["extern_libs"] = {n: path for n, path in libraries if Path(path).exists()}
        # The metadata counts the warps that specialisation adds.
        layouts = cubin.with_suffix(".ttgir").read_text("utf-8")
        if warps := re.search(r'"ttg\.num-warps" = (\d+)', layouts):
            self.settings["num_warps"] = int(warps[1])
        ptx = cubin.with_suffix(".ptx").read_text("utf-8")
        if version := re.search(r"^\.version (\d+)\.(\d)", ptx, re.MULTILINE):
            self.settings["ptx_version"] = int(version[1] + version[2])

    def changes(self, passes: set[str]) -> Iterator[Change]:
        yield from (Change("mlir-pass", (name,)) for name in sorted(passes & OPTIONAL_PASSES))
        yield from (Change("llvm-pass", (name,)) for name in LLVM_SWITCHES)
        warps, stages = self.settings["num_warps"], self.settings["num_stages"]
        for value in 2 * warps, warps // 2:
            if 1 <= value <= MOST_WARPS:
                yield Change("setting", ("num_warps",), value)
        if "scf.for" in self.source:
            for value in filter(None, (stages - 1, stages + 1)):
                yield Change("setting", ("num_stages",), value)
        if self.settings.get("maxnreg"):
            yield Change("setting", ("maxnreg",))
        signature = SIGNATURE.search(self.source)
        plain = [name for name, _ in PLAIN_ARGUMENT.findall(signature[0] if signature else "")]
        yield from (Change("divisible", (name,)) for name in plain)
        if len(plain) > 1:
            yield Change("divisible", tuple(plain))

    def source_with(self, divisible: tuple[str, ...]) -> str:
        """As Triton makes it when these arguments are multiples of 16."""

        def mark(argument: re.Match[str]) -> str:
            return argument[0] + " {tt.divisibility = 16 : i32}" * (argument[1] in divisible)

        return SIGNATURE.sub(lambda line: PLAIN_ARGUMENT.sub(mark, line[0]), self.source, count=1)


def intercept_passes(native: Any, skipped: tuple[str, ...]) -> set[str]:
    """Returns the set that will hold the name of each pass that the pipelines ask for."""
    asked: set[str] = set()

    def guard(name: str, add: Callable[..., None]) -> Callable[..., None]:
        def guarded(*arguments: object) -> None:
            asked.add(name)
            if name not in skipped:
                add(*arguments)

        return guarded

    for package in native.passes, native.nvidia.passes:
        for dialect in (getattr(package, name) for name in dir(package) if name[0] != "_"):
            for adder in (name for name in dir(dialect) if name.startswith("add_")):
                setattr(dialect, adder, guard(adder.removeprefix("add_"), getattr(dialect, adder)))
    return asked


def compile_with(kernel: Cached, change: Change, folder: Path) -> set[str]:
    """Changes Triton's state for good, so each call needs a process of its own."""
    native = importlib.import_module("triton._C.libtriton")
    backends = importlib.import_module("triton.backends.compiler")
    compiler = importlib.import_module("triton.compiler.compiler")
    asked = intercept_passes(native, change.names if change.kind == "mlir-pass" else ())
    if change.kind == "llvm-pass":
        os.environ["DISABLE_LLVM_OPT"] = LLVM_SWITCHES[change.names[0]]
    settings = kernel.settings | (
        {change.names[0]: change.value} if change.kind == "setting" else {}
    )
    folder.mkdir()
    source = folder / f"{kernel.stem}.source"
    source.write_text(
        kernel.source_with(change.names if change.kind == "divisible" else ()), "utf-8"
    )

    backend = compiler.make_backend(backends.GPUTarget(**kernel.metadata["target"]))
    context = native.ir.context()
    native.ir.load_dialects(context)
    backend.load_dialects(context)
    stages: dict[str, Callable[[Any, dict[str, Any]], Any]] = {}
    options = backend.parse_options(settings)
    backend.add_stages(stages, options, backends.Language.TRITON)
    code = native.ir.parse_mlir_module(str(source), context)
    code.context = context
    metadata = kernel.metadata | {"num_warps": options.num_warps}
    for name, stage in stages.items():
        code = stage(code, metadata)
        if name == "ptx" and change.kind == "none":
            (folder.parent / "unchanged.ptx").write_text(code, "utf-8")
        elif name == "ptx" and code == (folder.parent / "unchanged.ptx").read_text("utf-8"):
            return asked
    source.with_suffix(".cubin").write_bytes(code)
    source.with_suffix(".json").write_text(json.dumps(metadata, default=str), "utf-8")
    return asked


def try_change(kernel: Cached, change: Change, folder: Path) -> None:
    # A pass that misses another's work prints the whole module as it fails.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    compile_with(kernel, change, folder)


def announce(change: Change, folder: Path) -> None:
    print(json.dumps(change._asdict() | {"folder": str(folder)}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cubin", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--vary", type=int, metavar="JOBS", help="make each change, in parallel")
    options = parser.parse_args()
    version = importlib.import_module("triton").__version__
    kernel = Cached(options.cubin)
    if kernel.metadata.get("triton_version") != version:
        sys.exit(f"this is Triton {version}, not {kernel.metadata.get('triton_version')}")
    known_passes = options.out / "passes.json"
    if not options.vary:
        asked = compile_with(kernel, Change("none"), options.out / "unchanged")
        known_passes.write_text(json.dumps(sorted(asked)), "utf-8")
    announce(Change("none"), options.out / "unchanged")
    if not options.vary:
        return

    # A pool would wait for ever on a worker that Triton aborts.
    running: list[multiprocessing.process.BaseProcess] = []
    for number, change in enumerate(kernel.changes(set(json.loads(known_passes.read_bytes())))):
        if len(running) == options.vary:
            running.pop(0).join()
        folder = options.out / str(number)
        announce(change, folder)
        fork = multiprocessing.get_context("fork")
        running.append(fork.Process(target=try_change, args=(kernel, change, folder)))
        running[-1].start()
    for process in running:
        process.join()


if __name__ == "__main__":
    main()
