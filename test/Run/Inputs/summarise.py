"""Prints a launch file with a line for each launch, by name, and without its times."""

import json
import sys
from pathlib import Path


def describe(variant):
    if "failure" in variant:
        return variant["failure"]["code"]
    assert variant["us"] > 0
    return {True: "same", False: "differs", None: "unknown"}[variant["same_result"]]


launches = json.loads(Path(sys.argv[1]).read_text())["launches"]
for launch in sorted(launches, key=lambda one: (one["kernel"], one["grid"])):
    words = [launch["kernel"], f"grid={launch['grid'][0]}", f"count={launch.get('count')}"]
    words += ["timed"] * (launch.get("us", 0) > 0)
    if "skipped" in launch:
        words.append(f"skipped={launch['skipped']['code']}")
    if "replay" in launch:
        replay = launch["replay"]
        words.append("repeats" if replay["repeat"]["identical"] else "varies")
        words.append("program=" + ("same" if replay["program"]["identical"] else "differs"))
        words += [f"{v['code_sha256']}={describe(v)}" for v in launch["variants"]]
    print(*words)
