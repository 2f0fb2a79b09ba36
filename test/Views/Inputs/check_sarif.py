"""check_sarif.py LOG ROOT: checks what code scanning needs, and prints each result.

A fix is applied to its file under ROOT, and the line is printed as it then reads.
"""

import json
import sys
from pathlib import Path
from urllib.parse import unquote

log = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
assert log["version"] == "2.1.0"
(run,) = log["runs"]
assert run["columnKind"] == "utf16CodeUnits"
rules = run["tool"]["driver"]["rules"]
for rule in rules:
    assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))

for result in run["results"]:
    assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["message"]["text"]
    place = result["locations"][0]["physicalLocation"]
    file = place["artifactLocation"]
    assert file["uriBaseId"] in run["originalUriBaseIds"]
    print(result["level"], result["ruleId"], f"{file['uri']}:{place['region']['startLine']}")
    print("fingerprint", result["partialFingerprints"]["primaryLocationLineHash"])
    for fix in result.get("fixes", ()):
        (change,) = fix["artifactChanges"]
        (edit,) = change["replacements"]
        region = edit["deletedRegion"]
        source = Path(sys.argv[2], unquote(change["artifactLocation"]["uri"]))
        line = source.read_text("utf-8", "replace").splitlines()[region["startLine"] - 1]
        units = bytearray(line.encode("utf-16-le"))
        start, end = (2 * (region[column] - 1) for column in ("startColumn", "endColumn"))
        units[start:end] = edit["insertedContent"]["text"].encode("utf-16-le")
        sys.stdout.flush()
        sys.stdout.buffer.write(b"fixed " + units.decode("utf-16-le").encode() + b"\n")
