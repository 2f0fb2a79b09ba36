"""Rewrites real exports, harmlessly and harmfully, and checks what Gestell makes of them."""

import csv
import io
import json
import random
import re
import subprocess
import sys
from pathlib import Path

report, inputs, scratch = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
scratch.mkdir(exist_ok=True)
SOURCE, RAW = ((inputs / f"{page}.csv").read_text() for page in ("source", "raw"))


def join(*exports, into=report):
    command = ["gestell-lower", into, "--format=json"]
    for index, text in enumerate(exports):
        (scratch / f"{index}.csv").write_bytes(text.encode())
        command.append(f"--profile={scratch}/{index}.csv")
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)


def kernels(*exports, **options):
    run = join(*exports, **options)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)["kernels"]


def each_field(export, change, quoting=csv.QUOTE_ALL):
    out = io.StringIO()
    rows = csv.reader(io.StringIO(export))
    csv.writer(out, quoting=quoting).writerows([change(field) for field in row] for row in rows)
    return out.getvalue()


def in_locale(group, point):
    def change(field):
        if not re.fullmatch(r"\d[\d,]*(\.\d+)?", field):
            return field
        whole, dot, fraction = field.replace(",", "").partition(".")
        return f"{int(whole):,}".replace(",", group) + (dot and point) + fraction

    return each_field(SOURCE, change), each_field(RAW, change)


LOG = '==PROF== Connected to process 7\nthe program says, "hello\n==WARNING== clocks\n'
LISTINGS = re.split(r'^(?="Kernel Name")', SOURCE, flags=re.M)[1:]
HARMLESS = {
    "commas": in_locale(",", "."),
    "no grouping": in_locale("", "."),
    "German": in_locale(".", ","),
    "French": in_locale("\u202f", ","),
    "fractions": (each_field(SOURCE, lambda f: f + ".00" if f.isdigit() else f), RAW),
    "few quotes": [each_field(text, str, csv.QUOTE_MINIMAL) for text in (SOURCE, RAW)],
    "a log": (LOG + SOURCE + "==PROF== Disconnected\n", LOG + RAW),
    "Windows": ["\ufeff" + text.replace("\n", "\r\n") for text in (SOURCE, RAW)],
    "units": (re.sub(r'^"Address".*\n', r'\g<0>"","","sample"\n', SOURCE, flags=re.M), RAW),
    "listed once": ("".join(LISTINGS[::2]), RAW),
    "one file": (RAW + SOURCE,),
    "raw first": (RAW, SOURCE),
}
expected = kernels(SOURCE, RAW)
assert all(kernel["profile"]["total"]["samples"] for kernel in expected)
for name, exports in HARMLESS.items():
    assert kernels(*exports) == expected, name

# A later profile replaces an earlier one's verdicts.
(scratch / "joined.json").write_text(join(SOURCE, RAW).stdout)
assert kernels(SOURCE, RAW, into=str(scratch / "joined.json")) == expected

for once, twice in zip(expected, kernels(SOURCE + SOURCE, RAW + RAW)):
    assert twice["profile"]["launches"] == 2
    assert twice["profile"]["total"]["executions"] == 2 * once["profile"]["total"]["executions"]
    assert twice["profile"]["microseconds"] == once["profile"]["microseconds"]


def verdicts(severity, *exports):
    """What the profile makes of each finding, if all had this severity before."""
    before = json.loads(Path(report).read_text())
    for kernel in before["kernels"]:
        for finding in kernel["findings"]:
            finding["severity"] = severity
    (scratch / "before.json").write_text(json.dumps(before))
    joined = kernels(*exports, into=str(scratch / "before.json"))
    return {(k["name"], f["kind"]): f["severity"] for k in joined for f in k["findings"]}


CONFLICT, DIVISION = ("transpose", "bank-conflict"), ("cold_and_hot", "slow-div")
lowered = verdicts("warning", SOURCE, RAW)
assert lowered["cold_and_hot", "uncoalesced"] == "note"
assert lowered[CONFLICT] == lowered[DIVISION] == "warning"
raised = verdicts("note", SOURCE, RAW)
assert raised[CONFLICT] == raised["histogram", "local-memory"] == "warning"
assert raised[DIVISION] == "note"
# Each of the four loads had 31 * 131072 wavefronts too many.
assert verdicts("warning", SOURCE.replace('"4063232"', '"0"'))[CONFLICT] == "note"
SATURATED = """ID,Kernel Name,gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed
0,cold_and_hot,95
"""
assert verdicts("warning", SOURCE, SATURATED)[DIVISION] == "note"

HARMFUL = [
    (SOURCE.replace("LDS R", "LDS.64 R"), "does not match the SASS of 'transpose'.*LDS.64"),
    (SOURCE.replace("LDS R", "LDS R1", 1), "does not match the SASS of 'transpose'"),
    (re.sub(r".*BAR\.SYNC.*\n", "", SOURCE), "'transpose'.*has no instruction at"),
    ("".join(SOURCE.splitlines(keepends=True)[:20]), "'transpose'.*ends after 18"),
    (RAW.replace('"9.0"', '"8.0"'), "it ran on sm_80"),
    (
        re.sub("transpose|histogram|cold_and_hot", "other", SOURCE),
        "none of these kernels: it has other",
    ),
    (SOURCE[:5000].rstrip('",0123456789'), "cut short"),
    (SOURCE.replace('"131072"', '"many"', 1), "'many', which is not a count"),
    ("==ERROR== ERR_NVGPUCTRPERM - no permission\n", "the profiler said: .*ERR_NVGPUCTRPERM"),
    ("a,b\n1,2\n", "not a Nsight Compute export"),
    ("", "not a Nsight Compute export"),
]
for export, message in HARMFUL:
    run = join(export)
    assert run.returncode == 2 and not run.stdout, message
    assert re.search(message, run.stderr), run.stderr

# Damage anywhere gives a report or an error, never a crash.
generator = random.Random(1)
for trial in range(8):
    text = list(LISTINGS[0] + RAW)
    for _ in range(3):
        text[generator.randrange(len(text))] = generator.choice(['"', ",", "\n", "9" * 30, "", "-"])
    assert join("".join(text)).returncode in (0, 2), trial
