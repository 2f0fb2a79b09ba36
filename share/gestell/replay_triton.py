"""Compiles a cached Triton kernel again, in Triton itself and with no GPU.

gestell-lower runs this with the user's Python. Each compile leaves a cache folder of its own
under OUT, and is listed on one line of JSON. It leaves no cubin if it fails or has no effect.
The first changes nothing, and a second run with --vary adds the others. gestell-lower believes
those that record history, and those that go through opt, only if they give the shipped code.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from triton_history import History, number_instructions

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
# Those of LLVM's optimiser that are left out in turn, if they did anything.
OPTIMIZER_PASSES = frozenset(
    {
        *("gvn", "indvars", "instcombine", "jump-threading", "licm", "loop-rotate", "loop-unroll"),
        *("loop-unroll-full", "loop-vectorize", "reassociate", "simple-loop-unswitch"),
        *("simplifycfg", "slp-vectorizer", "vector-combine"),
    }
)
# What Triton adds to LLVM's pipeline, where the vectorisers start.
TRITON_PASSES = "gestell-split-struct-phis,instcombine<no-verify-fixpoint>"
# One integer that is read from memory, such as the start of a sequence.
LOADED_INTEGER = re.compile(r"%([\w.]+) = tt\.load [^:{]*(?= : !tt\.ptr<i(?:32|64)> )")
SIGNATURE = re.compile(r"^ *tt\.func public .*$", re.MULTILINE)
# An integer or a pointer that has no attributes.
PLAIN_ARGUMENT = re.compile(r"%([\w.]+): (i32|i64|!tt\.ptr<\w+>)(?= loc|[,)])")
MOST_WARPS = 32
# A line past the end of any snapshot.
NO_HISTORY = 99_999_999


class Change(NamedTuple):
    # none, stand-in, history, mlir-pass, optimizer-pass, hoisting, llvm-pass, setting, divisible
    # or hint.
    kind: str
    names: tuple[str, ...] = ()
    value: int | None = None


TRACED_IN_OPT = Change("history", ("optimizer",))
# What one of these leaves in a loop, the next takes out.
HOISTERS = ("triton_licm", "licm", "early-machinelicm")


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

    def changes(self, passes: set[str], registers: int | None, spills: bool) -> Iterator[Change]:
        yield from (Change("mlir-pass", (name,)) for name in sorted(passes & OPTIONAL_PASSES))
        yield from (Change("optimizer-pass", (name,)) for name in sorted(passes & OPTIMIZER_PASSES))
        yield from (Change("llvm-pass", (name,)) for name in LLVM_SWITCHES)
        warps, stages = self.settings["num_warps"], self.settings["num_stages"]
        # Each doubling halves a thread's share of the tile, and a spill may need several.
        for value in warps // 2, *(warps << times for times in range(1, 5 if spills else 2)):
            if 1 <= value <= MOST_WARPS:
                yield Change("setting", ("num_warps",), value)
        if "scf.for" in self.source:
            yield from (Change("hoisting", names) for names in (HOISTERS, HOISTERS[1:]))
            for value in filter(None, (stages - 1, stages + 1)):
                yield Change("setting", ("num_stages",), value)
        if self.settings.get("maxnreg"):
            yield Change("setting", ("maxnreg",))
        if registers:
            yield Change("setting", ("maxnreg",), registers)
        loaded = tuple(dict.fromkeys(LOADED_INTEGER.findall(self.source)))
        yield from (Change("hint", (name,)) for name in loaded)
        if len(loaded) > 1:
            yield Change("hint", loaded)
        signature = SIGNATURE.search(self.source)
        plain = [name for name, _ in PLAIN_ARGUMENT.findall(signature[0] if signature else "")]
        yield from (Change("divisible", (name,)) for name in plain)
        if len(plain) > 1:
            yield Change("divisible", tuple(plain))

    def source_with(self, change: Change) -> str:
        """As Triton makes it of arguments that are multiples of 16, or under tl.multiple_of."""

        def mark(attribute: str) -> Callable[[re.Match[str]], str]:
            return lambda value: value[0] + attribute * (value[1] in change.names)

        if change.kind == "hint":
            hint = mark(" {tt.divisibility = dense<16> : tensor<1xi32>}")
            return LOADED_INTEGER.sub(hint, self.source)
        if change.kind != "divisible":
            return self.source
        known = mark(" {tt.divisibility = 16 : i32}")
        return SIGNATURE.sub(lambda line: PLAIN_ARGUMENT.sub(known, line[0]), self.source, count=1)


def triton_pipeline(opt: str) -> str:
    """opt reads its extension points before it loads a plugin, so a marker keeps the place."""
    marker = "no-op-function"
    command = [opt, "-passes=default<O3>", f"-passes-ep-vectorizer-start={marker}"]
    command += ["-print-pipeline-passes", "-disable-output", "-disable-verify"]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=True)
    return done.stdout.strip().replace(marker, TRITON_PASSES)


class Pipeline(list[tuple[str, Callable[..., None], tuple[object, ...]]]):
    """Takes the place of Triton's pass managers, and runs one pass at a time."""

    def __init__(self, run_pass: Callable[..., None]) -> None:
        super().__init__()
        self.run_pass = run_pass

    def enable_debug(self) -> bool:
        return False

    def run(self, module: Any, stage: str) -> None:
        for queued in self:
            self.run_pass(module, stage, *queued)


class Replay:
    """Changes Triton's state for good, so each needs a process of its own."""

    def __init__(self, kernel: Cached, change: Change, folder: Path, opt: list[str]) -> None:
        self.kernel, self.change, self.folder, self.opt = kernel, change, folder, opt
        self.native = importlib.import_module("triton._C.libtriton")
        self.manager = self.native.ir.pass_manager
        self.history = History() if change.kind == "history" else None
        self.ran: list[str] = []
        in_opt = change.kind in ("stand-in", "optimizer-pass", "hoisting")
        self.uses_opt = in_opt or change == TRACED_IN_OPT

    def intercept(self) -> None:
        def queue(name: str, add: Callable[..., None]) -> Callable[..., None]:
            return lambda pipeline, *arguments: pipeline.append((name, add, arguments))

        self.native.ir.pass_manager = lambda _: Pipeline(self.run_pass)
        for package in self.native.passes, self.native.nvidia.passes:
            for dialect in (getattr(package, name) for name in dir(package) if name[0] != "_"):
                for adder in (name for name in dir(dialect) if name.startswith("add_")):
                    add = getattr(dialect, adder)
                    setattr(dialect, adder, queue(adder.removeprefix("add_"), add))
        if self.uses_opt:
            self.native.llvm.optimize_module = lambda *_: None
        if self.change.kind in ("llvm-pass", "hoisting"):
            os.environ["DISABLE_LLVM_OPT"] = LLVM_SWITCHES[self.change.names[-1]]

    def run_pass(
        self, module: Any, stage: str, name: str, add: Callable[..., None], given: tuple[object]
    ) -> None:
        if self.change.kind in ("mlir-pass", "hoisting") and name == self.change.names[0]:
            return
        if self.history:
            snapshot = self.folder / "snapshot.mlir"
            module.create_location_snapshot(str(snapshot))
            self.history.note_snapshot(self.ran[-1] if self.ran else "", snapshot)
        self.ran.append(name)
        manager = self.manager(module.context)
        add(manager, *given)
        manager.run(module, stage)

    def optimize(self, module: str) -> str:
        skipped = self.change.names if self.change.kind in ("optimizer-pass", "hoisting") else ()
        # The IR has no triple, so no target guides the passes.
        command = [*self.opt, "-S", "-slp-copyable-elements=false"]
        command += (f"-gestell-skip={name}" for name in skipped)
        printer = "" if skipped else ",print<gestell>"
        command.append(f"-passes={triton_pipeline(self.opt[0])}{printer}")
        done = subprocess.run(command, input=module, capture_output=True, text=True, check=True)
        self.ran += sorted(set(re.findall(r" [a-z]+:([\w-]+)", done.stderr)) & OPTIMIZER_PASSES)
        # Triton's LLVM is a few months older than opt.
        module = re.sub(r"(ex2\.approx(\.ftz)?\.f)32", r"\1", done.stdout)
        module = module.replace(" nocreateundeforpoison", "")
        if not self.history:
            return module
        self.history.note_optimizer(done.stderr)
        return number_instructions(module)

    def compile(self) -> None:
        backends = importlib.import_module("triton.backends.compiler")
        compiler = importlib.import_module("triton.compiler.compiler")
        kernel, change = self.kernel, self.change
        self.intercept()
        settings = kernel.settings | (
            {change.names[0]: change.value} if change.kind == "setting" else {}
        )
        self.folder.mkdir()
        source = self.folder / f"{kernel.stem}.source"
        source.write_text(kernel.source_with(change), "utf-8")

        backend = compiler.make_backend(backends.GPUTarget(**kernel.metadata["target"]))
        context = self.native.ir.context()
        self.native.ir.load_dialects(context)
        backend.load_dialects(context)
        stages: dict[str, Callable[[Any, dict[str, Any]], Any]] = {}
        options = backend.parse_options(settings)
        backend.add_stages(stages, options, backends.Language.TRITON)
        code = self.native.ir.parse_mlir_module(str(source), context)
        code.context = context
        metadata = kernel.metadata | {"num_warps": options.num_warps}
        unchanged = self.folder.parent / f"unchanged{'-opt' * self.uses_opt}.ptx"
        for name, stage in stages.items():
            code = stage(code, metadata)
            if name == "llir" and self.uses_opt:
                code = self.optimize(code)
            elif name == "ptx" and change.kind in ("none", "stand-in"):
                unchanged.write_text(code, "utf-8")
            elif name == "ptx" and self.history:
                # ptxas would give code that has lost its line that of the code before it.
                code = re.sub(r"(\.loc\s+\d+ )0 ", rf"\g<1>{NO_HISTORY} ", code)
            elif name == "ptx" and code == unchanged.read_text("utf-8"):
                return
        source.with_suffix(".cubin").write_bytes(code)
        source.with_suffix(".json").write_text(json.dumps(metadata, default=str), "utf-8")
        (self.folder / "passes.txt").write_text("\n".join(self.ran), "utf-8")
        if self.history:
            (self.folder / "history.txt").write_text(json.dumps(self.history.as_json()), "utf-8")


def compile_quietly(*arguments: Any) -> None:
    # A pass that misses another's work prints the whole module as it fails.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    Replay(*arguments).compile()


def announce(change: Change, folder: Path) -> None:
    print(json.dumps(change._asdict() | {"folder": str(folder)}), flush=True)


def compile_each(kernel: Cached, work: dict[str, Change], options: argparse.Namespace) -> None:
    # A pool would wait for ever on a worker that Triton aborts.
    running: list[multiprocessing.process.BaseProcess] = []
    for name, change in work.items():
        if len(running) == options.vary:
            running.pop(0).join()
        announce(change, options.out / name)
        arguments = (kernel, change, options.out / name, options.opt)
        fork = multiprocessing.get_context("fork")
        running.append(fork.Process(target=compile_quietly, args=arguments))
        running[-1].start()
    for process in running:
        process.join()


def choose_ptxas(cubin: Path, architecture: int, last: str) -> None:
    """A cubin names the release that made it, and a machine may have several."""
    nvidia = importlib.import_module("triton.backends.nvidia.compiler")
    found = []
    for target in architecture, 90:
        with contextlib.suppress(RuntimeError):
            found.append(nvidia.get_ptxas(target).path)
    found += filter(None, map(shutil.which, (f"{sys.prefix}/bin/ptxas", last)))

    def made_it(ptxas: str) -> bool:
        said = subprocess.run([ptxas, "--version"], capture_output=True, check=False).stdout
        return any(line in cubin.read_bytes() for line in re.findall(rb"release .*\d", said))

    chosen = next(filter(made_it, found), found[0] if found else last)
    os.environ.update(TRITON_PTXAS_PATH=chosen, TRITON_PTXAS_BLACKWELL_PATH=chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cubin", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("ptxas", help="for a Triton that finds none")
    parser.add_argument("--vary", type=int, metavar="JOBS", help="make each change, in parallel")
    parser.add_argument("--only-history", action="store_true", help="with --vary, make no change")
    parser.add_argument("--maxnreg", type=int, help="a limit on registers that is worth a try")
    parser.add_argument("--spills", action="store_true", help="try many more warps too")
    parser.add_argument("--opt", action="append", default=[], help="opt, and then its plugin flag")
    options = parser.parse_args()
    version = importlib.import_module("triton").__version__
    kernel = Cached(options.cubin)
    if kernel.metadata.get("triton_version") != version:
        sys.exit(f"this is Triton {version}, not {kernel.metadata.get('triton_version')}")
    choose_ptxas(options.cubin, kernel.metadata["target"]["arch"], options.ptxas)
    if not options.vary:
        Replay(kernel, Change("none"), options.out / "unchanged", []).compile()
    announce(Change("none"), options.out / "unchanged")
    if not options.vary:
        return

    first = {"stand-in": Change("stand-in"), "traced-in-opt": TRACED_IN_OPT} if options.opt else {}
    compile_each(kernel, first | {"traced": Change("history")}, options)
    if options.only_history:
        return
    lists = options.out.glob("*/passes.txt")
    passes = {name for file in lists for name in file.read_text("utf-8").split()}
    changes = kernel.changes(passes, options.maxnreg, options.spills)
    compile_each(kernel, {str(number): each for number, each in enumerate(changes)}, options)


if __name__ == "__main__":
    main()
