"""progress.py COMMAND...: prints each status line that a terminal gets, and then the output."""

import contextlib
import fcntl
import os
import struct
import subprocess
import sys
import termios

reader, writer = os.openpty()
fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=writer) as child:
    os.close(writer)
    shown = b""
    # Reading fails once the command has closed its end.
    with contextlib.suppress(OSError):
        while chunk := os.read(reader, 4096):
            shown += chunk
    output, _ = child.communicate()
sys.stdout.buffer.write(shown.replace(b"\r\x1b[K", b"\n") + output)
sys.exit(child.returncode)
