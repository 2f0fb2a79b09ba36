"""Passes if a command gives the same report, whatever state its cache is in.

abuse_cache.py CACHE REPORT COMMAND...
"""

import os
import subprocess
import sys
from pathlib import Path

cache, report, command = Path(sys.argv[1]), Path(sys.argv[2]).read_bytes(), sys.argv[3:]


def check(runs: int = 1, **variables: str) -> None:
    environment = {**os.environ, "GESTELL_CACHE_DIR": str(cache), **variables}
    started = [
        subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for _ in range(runs)
    ]
    for run in started:
        assert run.communicate()[0] == report and run.returncode == 0


def entries() -> list[Path]:
    return [entry for entry in cache.iterdir() if entry.name.startswith("llvmcache-")]


assert entries()
for entry in entries():
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)
check()

for entry in entries():
    entry.write_bytes(entry.read_bytes()[:5])
check(runs=3)

for entry in entries():
    entry.write_bytes(bytes(1 << 19))
check(GESTELL_CACHE_MB="1")
assert 0 < sum(entry.stat().st_size for entry in entries()) <= 1 << 20

check(GESTELL_CACHE_DIR=os.path.join(sys.argv[2], "not-a-folder"))
