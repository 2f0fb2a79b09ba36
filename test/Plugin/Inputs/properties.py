"""Checks on generated IR and pipelines that watching changes nothing.

properties.py PLUGIN FOLDER FIRST-SEED COUNT

For each seed, the stock tools run with and without the plugin. The IR and the
PTX must be the same but for the annotations, the verifier must pass, and every
reference in the ledger must resolve. A failing seed leaves its files in FOLDER.
"""

import subprocess
import sys
from pathlib import Path
from random import Random

import generate
import ledger

CLANG = "clang++ -x cuda --cuda-device-only --cuda-gpu-arch=sm_90 -nocudainc -nocudalib -w -S"
LINE_FLAGS = (["-g0"], ["-Rpass=^$"], ["-gline-tables-only"], ["-g", "--cuda-noopt-device-debug"])
TARGET = ["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_90"]


class StockToolFailedError(Exception):
    """LLVM itself cannot compile some random modules."""


class Trial:
    def __init__(self, plugin: str, folder: Path, seed: int) -> None:
        self.plugin = plugin
        self.folder = folder
        self.seed = seed
        self.random = Random(seed)

    def run(self, output: str, *command: str) -> str:
        words = [*command, "-o", output]
        ran = subprocess.run(words, cwd=self.folder, capture_output=True, timeout=300, check=False)
        if ran.returncode != 0 and not any(self.plugin in word for word in command):
            raise StockToolFailedError
        ledger.require(ran.returncode == 0, f"{words} failed: {ran.stderr.decode()[:2000]}")
        return (self.folder / output).read_text(encoding="utf-8")

    def same_ptx(self, plain: str, watched: str, what: str) -> ledger.Ledger:
        ledger.require(ledger.without_annotations(watched) == plain, f"{what} gave other PTX")
        return ledger.check_ptx(watched)

    def through_clang(self) -> None:
        (self.folder / "k.cu").write_text(generate.KernelWriter(self.random).module())
        level = self.random.choice(["-O3", "-O3", "-O2", "-O1", "-Os", "-O0"])
        clang = [*CLANG.split(), "k.cu", *LINE_FLAGS[self.seed % len(LINE_FLAGS)]]
        plain = self.run("plain.ptx", *clang, level)
        watched = self.run("watched.ptx", *clang, level, f"-fpass-plugin={self.plugin}")
        found = self.same_ptx(plain, watched, f"clang {level}")
        ledger.require("unwatched" not in found.passes(), "clang changed something unseen")
        self.run("k.ll", *clang, "-O3", "-emit-llvm", "-Xclang", "-disable-llvm-passes")

    def through_opt_and_llc(self) -> None:
        passes = generate.pipeline(self.random)
        # Bitcode and text each lose the order of uses, so both sides take text.
        opt = ["opt", *TARGET, "-S", "k.ll"]
        load = f"-load-pass-plugin={self.plugin}"
        plain = self.run("plain.ll", *opt, f"-passes={passes}")
        watched = self.run("watched.ll", *opt, load, f"-passes={passes}")
        ledger.require(watched == plain, f"opt -passes='{passes}' gave other IR")
        annotated = self.run(
            "annotated.ll", *opt, load, f"-passes={passes},gestell-annotate,verify"
        )
        found = ledger.check_ir(annotated)
        ledger.require("unwatched" not in found.passes(), f"'{passes}' changed something unseen")

        llc = ["llc", *TARGET, self.random.choice(["-O3", "-O3", "-O1", "-O0"])]
        plain = self.run("plain.ptx", *llc, "plain.ll")
        watched = self.run("watched.ptx", *llc, "annotated.ll", load)
        found = self.same_ptx(plain, watched, f"llc {llc[-1]}")
        ledger.require("unwatched" not in found.passes(), "llc did not take up the history")

    def check(self) -> None:
        if self.seed % 5 == 0:
            self.run("k.ll", "llvm-stress", f"-seed={self.seed}", "-size=120")
        else:
            self.through_clang()
        self.through_opt_and_llc()


def main() -> None:
    plugin, folder, first, count = sys.argv[1:]
    held = 0
    for seed in range(int(first), int(first) + int(count)):
        place = Path(folder, str(seed))
        place.mkdir(parents=True, exist_ok=True)
        try:
            Trial(plugin, place, seed).check()
            held += 1
        except StockToolFailedError:
            print(f"seed {seed}: stock LLVM fails")
        except ledger.BrokenError as problem:
            print(f"seed {seed}: BROKEN: {problem}")
            continue
        for file in place.iterdir():
            file.unlink()
        place.rmdir()
    print(f"{held} of {count} seeds hold")


if __name__ == "__main__":
    main()
