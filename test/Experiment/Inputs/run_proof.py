"""Runs the stock command of a report's first proof, with the given tools on PATH."""

import json
import os
import shlex
import subprocess
import sys
from itertools import groupby
from pathlib import Path

report, *tools = sys.argv[1:]
folders = [str(Path(tool).parent) for tool in tools]
os.environ["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
kernel = json.loads(Path(report).read_text(encoding="utf-8"))["kernels"][0]
command = next(e["command"] for f in kernel["findings"] for e in f["experiments"] if e["command"])
for between, words in groupby(shlex.split(command), lambda word: word == "&&"):
    if not between:
        subprocess.run(list(words), check=True)
