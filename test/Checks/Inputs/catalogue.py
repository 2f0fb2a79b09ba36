"""Lists what a kind of finding lacks of the things that its name should lead to."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def gaps(root: Path, enumerator: str, name: str) -> Iterator[str]:
    if not (root / f"lib/Checks/{enumerator}.cpp").exists():
        yield f"no lib/Checks/{enumerator}.cpp"
    page = root / f"docs/checks/{name}.md"
    if not page.exists() or "## Limits" not in page.read_text(encoding="utf-8"):
        yield "no page that states its limits"
    if f"({name}.md)" not in (root / "docs/checks/README.md").read_text(encoding="utf-8"):
        yield "no row in docs/checks/README.md"
    tests = (root / "test/Checks" / name).glob("*.cu")
    # A query is only ever a note.
    expected = re.compile(r"\[query\]" if name == "query" else rf"// warning(\(.*\))?: {name}")
    if not any(expected.search(test.read_text(encoding="utf-8")) for test in tests):
        yield "no kernel that must warn"


def main() -> int:
    root = Path(sys.argv[1])
    table = (root / "include/gestell/Report/Kinds.def").read_text(encoding="utf-8")
    kinds = re.findall(r'^KIND\((\w+), "([\w-]+)"', table, re.MULTILINE)
    found = [f"{name}: {gap}" for kind, name in kinds for gap in gaps(root, kind, name)]
    print("\n".join(found))
    return int(bool(found) or not kinds)


if __name__ == "__main__":
    sys.exit(main())
