"""Writes reports that no compiler gives quickly, from a real one."""

import json
import sys
from pathlib import Path

MARKUP = '</script><img src=x onerror="ran=1"><!--'
# The fields that hold a user's or a compiler's own text.
FREE_TEXT = {"demangled", "file", "path", "input", "message", "reason", "pass", "text", "change"}
COALESCE = {"pass": "tritongpu-coalesce", "phase": "mlir"}


def with_markup(value, key=""):
    if isinstance(value, dict):
        return {name: with_markup(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [with_markup(item, key) for item in value]
    return value + MARKUP if isinstance(value, str) and key in FREE_TEXT else value


def lengthened(report, count):
    kernel = next(k for k in report["kernels"] if k["name"] == "columns")
    body = kernel["instructions"]
    body += [body[at % len(body)] | {"offset": 16 * at} for at in range(len(body), count)]
    return report | {"kernels": [kernel]}


def as_triton(kernel):
    """Histories from MLIR and the optimiser, with no listing of the IR."""
    steps = [
        step | {"phase": "optimizer"} if step["previous"] is not None else step | COALESCE
        for step in kernel["steps"]
    ]
    lines = {
        name: [item | {"ir_line": None} for item in kernel[name]]
        for name in ("instructions", "ptx")
    }
    return kernel | lines | {"ir": [], "steps": steps, "stages": ["source", "mlir", "ptx", "sass"]}


def annotated(kernel):
    """What nvcc and the settings would say of the findings."""
    in_nvcc = kernel["name"] == "columns"
    findings = [finding | {"in_nvcc": in_nvcc} for finding in kernel["findings"]]
    silenced = [finding | {"silenced_by": "settings"} for finding in kernel["findings"]]
    return kernel | {"findings": findings, "silenced": silenced}


def launch_of(kernel):
    """As a GPU might have timed it: each variant takes half as long."""
    halves = [
        {"code_sha256": variant["code_sha256"], "us": 400, "same_result": True}
        for variant in kernel["variants"]
    ]
    shape = {"grid": [64, 1, 1], "block": [256, 1, 1], "dynamic_shared": 0}
    params = ["0000000000010000", "0000000000020000", "00000002"]
    return shape | {"kernel": kernel["name"], "params": params, "us": 800, "variants": halves}


searched = json.loads(Path(sys.argv[2]).read_text())["kernels"][0]
Path("times.json").write_text(json.dumps({"schema": 1, "launches": [launch_of(searched)]}))
real = json.loads(Path(sys.argv[1]).read_text())
Path("markup.json").write_text(json.dumps(with_markup(real)))
Path("long.json").write_text(json.dumps(lengthened(real, 50_000)))
kernels = [as_triton(annotated(kernel)) for kernel in real["kernels"]]
Path("triton.json").write_text(json.dumps(real | {"kernels": kernels}))
