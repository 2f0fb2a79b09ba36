"""Holds the link lines and the includes of each library to the table of layers."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A library may also use whatever these may.
MAY_USE: dict[str, list[str]] = {
    "Provenance": [],
    "Passes": ["Provenance"],
    "MLIR": ["Provenance"],
    "Toolchain": [],
    "Binary": [],
    "Analysis": ["Binary"],
    "Report": [],
    "Run": [],
    "Cost": ["Analysis"],
    "Wording": ["Report"],
    "Source": ["Binary", "Report", "Toolchain"],
    "Checks": ["Cost", "Wording"],
    "Correlate": ["Provenance", "Checks", "Source"],
    "Experiment": ["Toolchain", "Correlate"],
    "Profile": ["Report"],
    "Compare": ["Binary", "Wording"],
    "Driver": ["Experiment", "Profile"],
    "Bisect": ["Driver", "Compare"],
    "Patch": ["Bisect"],
    "Views": ["Report", "Compare"],
}
SUPPORT = r"llvm/(ADT|Support|Config|Demangle|BinaryFormat)"
OBJECTS = rf"{SUPPORT}|llvm/(Object|DebugInfo)"
# Any other library has only SUPPORT. Run has to work where there is no LLVM.
OUTSIDE = {"Passes": r"llvm/.+", "MLIR": r"(llvm|mlir)/.+", "Binary": OBJECTS, "Run": ""}


def reach(name: str, edges: dict[str, list[str]]) -> set[str]:
    return {name}.union(*(reach(other, edges) for other in edges.get(name, ())))


def link_line(file: Path) -> list[str]:
    uses = re.search(r"gestell_library\(\w+\s+USES([^)]*)\)", file.read_text(encoding="utf-8"))
    return [word for word in uses[1].split() if "_" not in word] if uses else []


def include_faults(root: Path, file: Path, name: str, linked: set[str]) -> Iterator[str]:
    for path in re.findall(r'^#include ["<](.+)[">]', file.read_text(encoding="utf-8"), re.M):
        project, *rest = path.split("/")
        if project == "gestell" and len(rest) > 1 and rest[0] not in linked:
            yield f"{name} does not link {rest[0]}"
        elif project in ("llvm", "mlir"):
            if not re.fullmatch(OUTSIDE.get(name, SUPPORT), f"{project}/{rest[0]}"):
                yield f"{name} may not use {project}/{rest[0]}"
        elif project == ".." and root / "lib" / name not in (file.parent / path).resolve().parents:
            yield f"{path} is private to another library"


def faults(root: Path) -> Iterator[tuple[Path, str]]:
    lists = {file.parent.name: file for file in sorted(root.glob("lib/*/CMakeLists.txt"))}
    links = {name: link_line(file) for name, file in lists.items()}
    for name, cmake in lists.items():
        if name not in MAY_USE:
            yield cmake, f"{name} is not in the table"
            continue
        for other in sorted(set(links[name]) - reach(name, MAY_USE)):
            yield cmake, f"{name} may not use {other}"
        for file in sorted([*cmake.parent.rglob("*"), *root.glob(f"include/gestell/{name}/*")]):
            if file.suffix in (".cpp", ".h"):
                for fault in include_faults(root, file, name, reach(name, links)):
                    yield file, fault
    if not lists:
        yield root, "there is no library"


if __name__ == "__main__":
    top = Path(sys.argv[1]).resolve()
    found = [f"{file.relative_to(top)}: {fault}" for file, fault in faults(top)]
    print("\n".join(found))
    sys.exit(bool(found))
