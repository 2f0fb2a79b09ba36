"""Applies Gestell's verified fixes to a copy of the source."""

import shutil
from pathlib import Path
from typing import Any


class NoCureError(Exception):
    pass


def verified_fixes(kernel: Any, kind: str) -> list[Any]:
    """The verified source edits for the warnings of this kind."""
    offered = [
        f["fix"] for f in kernel["findings"] if f["kind"] == kind and f["severity"] != "note"
    ]
    if fixes := [fix for fix in offered if fix["verified"] and fix["edits"]]:
        return fixes
    raise NoCureError(f"Gestell has no verified fix for {kind} in {kernel['demangled']}")


def edited_copy(source: Path, fixes: list[Any], folder: Path) -> Path:
    """Copies the source's folder, since an edit may be in a header."""
    shutil.copytree(source.parent, folder, dirs_exist_ok=True)
    # Two fixes may make the same edit.
    edits = {
        (edit["source"]["line"], edit["source"]["column"], edit["source"]["file"]): edit
        for fix in fixes
        for edit in fix["edits"]
    }
    # From the end, so that an edit does not move the places of the others.
    for place in sorted(edits, reverse=True):
        edit = edits[place]
        at = edit["source"]
        original = Path(at["file"]).resolve()
        if not original.is_relative_to(source.parent):
            raise NoCureError(f"the fix edits {original}, which is not beside {source}")
        copy = folder / original.relative_to(source.parent)
        text = copy.read_bytes()
        above = text.split(b"\n")[: at["line"] - 1]
        start = sum(len(line) + 1 for line in above) + at["column"] - 1
        copy.write_bytes(text[:start] + edit["text"].encode() + text[start + edit["length"] :])
    return folder / source.name
