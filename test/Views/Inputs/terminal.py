"""terminal.py COLUMNS COMMAND...: prints what a terminal gets, with ESC spelt out."""

import contextlib
import fcntl
import os
import struct
import subprocess
import sys
import termios

reader, writer = os.openpty()
fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, int(sys.argv[1]), 0, 0))
with subprocess.Popen(sys.argv[2:], stdout=writer) as child:
    os.close(writer)
    shown = b""
    # Reading fails once the command has closed its end.
    with contextlib.suppress(OSError):
        while chunk := os.read(reader, 4096):
            shown += chunk
sys.stdout.buffer.write(shown.replace(b"\x1b", b"ESC").replace(b"\r\n", b"\n"))
sys.exit(child.returncode)
