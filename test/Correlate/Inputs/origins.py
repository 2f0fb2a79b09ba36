"""Prints the origin of each finding of the given kinds in a report, and its experiments."""

import json
import sys
from pathlib import Path

report, *kinds = sys.argv[1:]
for kernel in json.loads(Path(report).read_text(encoding="utf-8"))["kernels"]:
    for finding in kernel["findings"]:
        if finding["kind"] not in kinds:
            continue
        origin = finding["origin"]
        print(
            f"{kernel['name']}: {origin['stage']} {origin['pass'] or '-'} {origin['confidence']}"
            f"{' missed' if origin['missed'] else ''} [{' '.join(origin['chain'])}]: "
            f"{origin['reason']}"
        )
        if origin["enablers"]:
            print("  enablers:", *origin["enablers"])
        for trial in finding["experiments"]:
            print(f"  {trial['change']} ({trial['outcome']}): {trial['result']}")
            if trial["command"]:
                print("  $", trial["command"])
