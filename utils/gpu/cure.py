"""Applies one of Gestell's verified fixes to a copy of the source."""

import shutil
from pathlib import Path
from typing import Any


class NoCureError(Exception):
    pass


def verified_fix(kernel: Any, kind: str) -> Any:
    """The fix of the costliest finding of this kind that has a verified edit."""
    for finding in kernel["findings"]:
        if finding["kind"] == kind and finding["fix"]["verified"] and finding["fix"]["edits"]:
            return finding["fix"]
    raise NoCureError(f"Gestell has no verified fix for {kind} in {kernel['demangled']}")


def edited_copy(source: Path, edits: list[Any], folder: Path) -> Path:
    """Copies the source's folder, since an edit may be in a header."""
    shutil.copytree(source.parent, folder, dirs_exist_ok=True)
    # From the end, so that an edit does not move the places of the others.
    places = sorted(edits, key=lambda e: (e["source"]["line"], e["source"]["column"]), reverse=True)
    for edit in places:
        at = edit["source"]
        original = Path(at["file"]).resolve()
        if not original.is_relative_to(source.parent):
            raise NoCureError(f"the fix edits {original}, which is not beside {source}")
        copy = folder / original.relative_to(source.parent)
        text = copy.read_bytes()
        start = sum(len(line) + 1 for line in text.split(b"\n")[: at["line"] - 1]) + at["column"] - 1
        copy.write_bytes(text[:start] + edit["text"].encode() + text[start + edit["length"] :])
    return folder / source.name
