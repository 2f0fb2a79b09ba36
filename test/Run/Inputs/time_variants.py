"""time_variants.py REPORT OUT PATTERN RESULT: a launch file with made-up times.

Each kernel of the report and each of its variants takes 100 us and gives the same results,
but for the variants whose change matches the pattern, which get the JSON object RESULT.
"""

import json
import re
import sys
from pathlib import Path

report, out, pattern, result = sys.argv[1:]
launches, matched = [], 0
for kernel in json.loads(Path(report).read_text())["kernels"]:
    timed = []
    for code in [kernel, *kernel["variants"]]:
        timed.append({"code_sha256": code["code_sha256"], "us": 100, "same_result": True})
        if code is not kernel and re.search(pattern, code["change"]):
            timed[-1] |= json.loads(result)
            matched += 1
    launches.append({"kernel": kernel["name"], "variants": timed})
assert matched, "no variant matches"
device = {"name": "NVIDIA H100 80GB HBM3", "arch": "sm_90"}
Path(out).write_text(json.dumps({"schema": 1, "device": device, "launches": launches}))
