"""Passes if a command exits with the given status, prints no report and leaves no temporary file.

exits.py STATUS COMMAND...; what the command said on its standard error is printed.
"""

import os
import subprocess
import sys
import tempfile

with tempfile.TemporaryDirectory() as folder:
    environment = {**os.environ, "TMPDIR": folder}
    run = subprocess.run(sys.argv[2:], capture_output=True, env=environment, check=False)
    sys.stdout.buffer.write(run.stderr)
    assert run.returncode == int(sys.argv[1]), f"exit status {run.returncode}"
    assert not run.stdout, run.stdout
    assert not os.listdir(folder), os.listdir(folder)
