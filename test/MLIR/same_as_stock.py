"""Checks that gestell-lower sees the very code that stock mlir-opt's serializer makes."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path


def output_of(*command: str | Path) -> bytes:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def hashes(*arguments: str | Path) -> dict[str, str]:
    report = output_of("gestell-lower", "--format=json", "--experiments=0", *arguments)
    return {kernel["name"]: kernel["code_sha256"] for kernel in json.loads(report)["kernels"]}


def unescape(match: re.Match[bytes]) -> bytes:
    return bytes.fromhex(match[1].decode()) if len(match[1]) == 2 else match[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("--toolkit", type=Path, required=True)
    parser.add_argument("--cubin", type=Path, required=True, help="where to put stock's")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--pipeline")
    options = parser.parse_args()
    arch = f"--arch={options.arch}"
    default = output_of("gestell-mlir", options.input, arch, "--print-pipeline").decode().strip()

    serialize = f"gpu-module-to-binary{{format=bin toolkit={options.toolkit}}}"
    pipeline = f"{(options.pipeline or default).removesuffix(')')},{serialize})"
    binary = output_of("mlir-opt", options.input, f"--pass-pipeline={pipeline}")
    (text,) = re.findall(rb'bin = "([^"]*)"', binary)
    options.cubin.write_bytes(re.sub(rb"\\([0-9A-F]{2}|\\)", unescape, text))

    given = [f"--mlir-pipeline={options.pipeline}"] if options.pipeline else []
    stock, watched = hashes(options.cubin), hashes(options.input, arch, *given)
    for name in sorted(stock | watched):
        print(name, "same" if stock.get(name) == watched.get(name) else "DIFFERS")
    return int(not stock or stock != watched)


if __name__ == "__main__":
    sys.exit(main())
