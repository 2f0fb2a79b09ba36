"""Gives a lit suite Gestell's substitutions and features (docs/lit.md).

lit_config.load_config(config, "PREFIX/share/gestell/lit/gestell.cfg.py")
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

# lit clears the environment, and the tools are found through these.
KEPT_VARIABLES = (
    "HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "CUDA_PATH",
    "CUDA_HOME",
    "CONDA_PREFIX",
)
PROGRAMS = ("gestell-lower", "gestell-diff", "gestell-run", "gestell-compile", "gestell-mlir")
CUDA_TOOLS = ("ptxas", "nvdisasm", "cuobjdump", "nvcc", "ncu")
FIRST_CUDA = 12


def output_of(*command: Path | str) -> str:
    try:
        run = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return run.stdout if run.returncode == 0 else ""


def cuda_roots(environment: dict[str, str], fallback: str) -> list[Path]:
    """The folders that may hold a CUDA toolkit, in gestell-lower's order."""
    roots = [environment.get("CUDA_PATH"), environment.get("CUDA_HOME")]
    if ptxas := shutil.which("ptxas", path=environment["PATH"]):
        roots.append(str(Path(ptxas).resolve().parent.parent))
    data = environment.get("XDG_DATA_HOME") or f"{environment.get('HOME', '')}/.local/share"
    roots += ["/usr/local/cuda", environment.get("CONDA_PREFIX"), f"{data}/gestell/cuda"]
    roots += [fallback, "/usr/lib/cuda"]
    return [Path(root) for root in roots if root and Path(root).is_dir()]


def find_cuda_tools(environment: dict[str, str], roots: list[Path]) -> dict[str, Path]:
    path = os.pathsep.join([*(str(root / "bin") for root in roots), environment["PATH"]])
    return {name: Path(found) for name in CUDA_TOOLS if (found := shutil.which(name, path=path))}


def cuda_include(root: Path) -> Path | None:
    for folder in (root / "include", *sorted(root.glob("targets/*/include"))):
        if (folder / "cuda_runtime.h").exists():
            return folder
    return None


def ptxas_features(ptxas: Path) -> set[str]:
    """ptxas-13, ptxas-13.0, ptxas-12.6-or-later, ptxas-sm_90a and their like."""
    features = {f"ptxas-{arch}" for arch in re.findall(r"'(sm_\w+)'", output_of(ptxas, "--help"))}
    if release := re.search(r"release (\d+)\.(\d+)", output_of(ptxas, "--version")):
        major, minor = int(release[1]), int(release[2])
        features |= {f"ptxas-{major}", f"ptxas-{major}.{minor}"}
        features |= {
            f"ptxas-{first}.{second}-or-later"
            for first in range(FIRST_CUDA, major + 1)
            for second in range(minor + 1 if first == major else 10)
        }
    return features


def clang_cuda(clang: Path, root: Path, include: Path) -> list[str]:
    """A stock device-only compile. The test adds the architecture, -O and -S."""
    return [
        str(clang),
        *("-x", "cuda", "--cuda-device-only", "-Wno-unknown-cuda-version"),
        f"--cuda-path={root}",
        *("-isystem", str(include)),
    ]


def configure(config: Any, here: Path) -> None:
    build = json.loads((here / "build.json").read_text(encoding="utf-8"))
    programs = here.parents[2] / "bin"
    plugins = here.parents[2] / "lib"
    llvm = Path(build["llvm_tools"])

    environment = config.environment
    for name in KEPT_VARIABLES:
        if name in os.environ:
            environment.setdefault(name, os.environ[name])
    # Last, so that a compiler's own opt and FileCheck keep their place.
    folders = [environment.get("PATH", os.defpath), str(programs), str(llvm)]
    environment["PATH"] = os.pathsep.join(folders)

    words: dict[str, list[str]] = {name: [str(programs / name)] for name in PROGRAMS}
    words["gestell-plugin"] = [str(plugins / "GestellPlugin.so")]
    words["gestell-mlir-plugin"] = [str(plugins / "GestellMLIRPlugin.so")]
    words["python"] = [sys.executable]

    features = {"gestell"}
    if (programs / "gestell-mlir").exists():
        features.add("mlir")
    roots = cuda_roots(environment, build["cuda_fallback"])
    tools = find_cuda_tools(environment, roots)
    words.update({name: [str(tool)] for name, tool in tools.items()})
    features.update(tools)
    if "ptxas" in tools:
        features |= ptxas_features(tools["ptxas"])
    for root in roots:
        if (include := cuda_include(root)) and (llvm / "clang++").exists():
            words["clang-cuda"] = clang_cuda(llvm / "clang++", root, include)
            words["cuda-path"] = [str(root)]
            words["cuda-include"] = [str(include)]
            features.add("clang-cuda")
            break

    config.available_features.update(features)
    # The longest first: %gestell-mlir is the start of %gestell-mlir-plugin.
    for name in sorted(words, key=len, reverse=True):
        config.substitutions.append((f"%{name}", shlex.join(words[name])))
    # A suite's own come first, and %opt must leave its %optnone alone.
    for name in ("opt", "llc"):
        config.substitutions.append((rf"%{name}(?![\w-])", shlex.quote(str(llvm / name))))


configure(globals()["config"], Path(__file__).resolve().parent)
