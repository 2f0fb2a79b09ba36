"""Writes a damaged copy of a binary.

usage: damage.py INPUT cut|inflate=BYTES|arch=NUMBER|opcode|overlap OUTPUT
"""

import struct
import sys
from pathlib import Path

FIRST_IMAGE_SIZE = 16 + 56  # In a fat binary.
ARCHITECTURE = 48 + 1  # In the flags of a cubin of ELF ABI 8.
STRING_TABLE = 3  # The type of an ELF section.
BREAKPOINT = bytes.fromhex("5c79000004000000")  # BPT.TRAP on sm_90.

source, how, target = sys.argv[1:]
data = bytearray(Path(source).read_bytes())
verb, _, number = how.partition("=")
if verb == "cut":
    del data[-100:]
elif verb == "inflate":
    struct.pack_into("<Q", data, FIRST_IMAGE_SIZE, int(number))
elif verb == "opcode":
    data = data.replace(BREAKPOINT, b"\xff\x7f" + BREAKPOINT[2:])
elif verb == "overlap":
    table, count = struct.unpack_from("<Q12xH", data, 40)
    for header in range(table, table + 64 * count, 64):
        if struct.unpack_from("<I", data, header + 4)[0] > STRING_TABLE:
            struct.pack_into("<QQ", data, header + 24, 0, len(data))
else:
    data[ARCHITECTURE] = int(number)
Path(target).write_bytes(data)
