"""Applies a report's verified fix-its to a copy of their file, as an editor would.

apply_fixes.py REPORT.json SOURCE COPY prints each finding with its fix.
"""

import json
import sys
from pathlib import Path

report, source, copy = (Path(name) for name in sys.argv[1:])
edits = set()
for kernel in json.loads(report.read_text(encoding="utf-8"))["kernels"]:
    for finding in kernel["findings"]:
        fix, origin = finding["fix"], finding["origin"]
        state = "verified" if fix["verified"] else "advice"
        print(f"{kernel['name']}: {finding['severity']} {finding['kind']}: {state}: {fix['text']}")
        print(f"  origin: {origin['stage']} {origin['confidence']}")
        for part in ("result", "caveat"):
            print(f"  {part}: {fix[part]}")
        for edit in fix["edits"]:
            if not fix["verified"] or Path(edit["source"]["file"]).name != source.name:
                sys.exit(f"an edit that was not verified, or in another file: {edit}")
            edits.add(
                (edit["source"]["line"], edit["source"]["column"], edit["length"], edit["text"])
            )

lines = source.read_bytes().splitlines(keepends=True)
for line, column, length, text in sorted(edits, reverse=True):
    old = lines[line - 1]
    lines[line - 1] = old[: column - 1] + text.encode() + old[column - 1 + length :]
copy.write_bytes(b"".join(lines))
