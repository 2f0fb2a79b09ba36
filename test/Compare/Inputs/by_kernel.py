"""Prints the kernels of a diff in the order of their names, with times to six digits."""

import json
import sys

diff = json.load(sys.stdin, parse_float=lambda digits: float(f"{float(digits):.6g}"))
print(json.dumps(sorted(diff["kernels"], key=lambda kernel: kernel["name"]), indent=1))
