"""Ends gestell-lower in each way that a machine or a person can, in the current folder."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

LOWER, INPUT = sys.argv[1:]
TEMPORARY, OUTPUT, STARTED = Path("tmp").resolve(), Path("out/report"), Path("started").resolve()
TEMPORARY.mkdir()
OUTPUT.parent.mkdir()


def stand_in(body: str) -> str:
    """The option for a ptxas that misbehaves."""
    script = Path("ptxas")
    script.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exit\n{body}\n', encoding="utf-8")
    script.chmod(0o755)
    return "--ptxas=./ptxas"


def hanging() -> str:
    STARTED.unlink(missing_ok=True)
    note = f'echo $$ $! > "{STARTED}.new"; mv "{STARTED}.new" "{STARTED}"'
    return stand_in(f'touch "$TMPDIR/junk"; sleep 600 & {note}; wait')


def start(*options: str, **how: Any) -> "subprocess.Popen[str]":
    OUTPUT.write_text("the last report", encoding="utf-8")
    how.setdefault("env", {**os.environ, "TMPDIR": str(TEMPORARY)})
    command = [LOWER, INPUT, "--format=json", "--experiments=0", *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **how)


def expect(run: "subprocess.Popen[str]", status: int, words: str) -> None:
    said = run.communicate(timeout=120)[1]
    assert run.returncode == status and (words in said if words else not said), (run, said)
    assert not os.listdir(TEMPORARY), os.listdir(TEMPORARY)
    assert os.listdir(OUTPUT.parent) == [OUTPUT.name]
    assert OUTPUT.read_text(encoding="utf-8") == "the last report"


def is_running(process: str) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text(encoding="utf-8").split()[2] != "Z"
    except OSError:
        return False


def wait_for(condition: Any) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def expect_no_children() -> None:
    wait_for(lambda: not any(map(is_running, STARTED.read_text(encoding="utf-8").split())))


to_file = ("-o", str(OUTPUT))
for number in (signal.SIGINT, signal.SIGTERM):
    # A test runner in the background passes on an ignored SIGINT.
    run = start(
        hanging(), *to_file, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for(STARTED.exists)
    run.send_signal(number)
    expect(run, -number, "")
    expect_no_children()

expect(start(hanging(), "--timeout=2", *to_file), 2, "ptxas did not finish in 2 s")
expect_no_children()
expect(start(stand_in("kill -9 $$"), *to_file), 2, "ptxas was ended by signal 9")
expect(start(stand_in("true"), *to_file), 2, "wrote no cubin")

with open("/dev/full", "w", encoding="utf-8") as full:
    expect(start(stdout=full), 2, "No space left on device")


def fill_disk() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


expect(start(*to_file, preexec_fn=fill_disk), 2, "File too large")

reader, writer = os.pipe()
os.close(reader)
expect(start(stdout=writer), 2, "")

nowhere = {**os.environ, "TMPDIR": "/proc"}
expect(start("--no-cache", *to_file, env=nowhere), 2, "set TMPDIR to a folder that can be written")
