"""Prints what a joined JSON report says of each kernel, for FileCheck."""

import json
import sys


def counts(of: dict) -> str:
    keys = ("executions", "samples", "excess_wavefronts", "excess_sectors")
    return " ".join(f"{key}={of[key]}" for key in keys)


for kernel in json.load(sys.stdin)["kernels"]:
    profile = kernel["profile"]
    block = "x".join(map(str, kernel["block"]))
    print(f"kernel {kernel['demangled']}")
    if not profile:
        print("  not profiled")
        continue
    print(f"  launches={profile['launches']} block={block} from={kernel['block_from']}", end=" ")
    print(f"dynamic_shared={kernel['dynamic_shared']}")
    if total := profile["total"]:
        for key in ("executions", "samples"):
            assert total[key] == sum(i["profile"][key] for i in kernel["instructions"])
        assert sum(total["stalls"].values()) in (0, total["samples"])
        print("  total", counts(total))
    for line in profile["lines"][:1]:
        print(f"  hottest line {line['line']}", counts(line))
    for deed in profile["passes"]:
        touched = [i["profile"] for i in kernel["instructions"] if deed["pass"] in i["passes"]]
        assert deed["verb"] == "affect" or deed["samples"] <= sum(i["samples"] for i in touched)
    for finding in kernel["findings"]:
        measured = counts(finding["profile"]) if finding["profile"] else ""
        print(
            f"  {finding['severity']} {finding['kind']} line {finding['source']['line']}", measured
        )
