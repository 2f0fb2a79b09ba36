"""Answers a question about the first kernel of a report.

query.py REPORT kind                  the kind of its first finding
query.py REPORT variant-like OTHER    its variant that has the code of OTHER's first kernel
"""

import json
import sys
from pathlib import Path
from typing import Any


def first_kernel(report: str) -> Any:
    return json.loads(Path(report).read_text(encoding="utf-8"))["kernels"][0]


def main() -> None:
    kernel = first_kernel(sys.argv[1])
    if sys.argv[2] == "kind":
        print(kernel["findings"][0]["kind"])
        return
    wanted = first_kernel(sys.argv[3])["code_sha256"]
    (variant,) = (v for v in kernel["variants"] if v["code_sha256"] == wanted)
    print(f"{variant['change']}: {variant['stage']} {variant['pass']}")


if __name__ == "__main__":
    main()
