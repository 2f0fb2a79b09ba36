"""Lets a plugin load far enough into the wrong LLVM to say that it is the wrong one.

The loader binds vtables and other data before any of a plugin's code runs, and
gives up at the first that the host lacks. This marks those imports weak, which
no linker option does. Calls stay strong: they are bound when first made.
"""

import struct
import sys
from pathlib import Path

ELF64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
SHT_RELA, SHT_DYNSYM, SHF_INFO_LINK = 4, 11, 0x40
STB_WEAK = 2
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
RELOCATION = struct.Struct("<QIIq")


def weaken(image: bytearray) -> None:
    (table,) = struct.unpack_from("<Q", image, 0x28)
    (count,) = struct.unpack_from("<H", image, 0x3C)
    sections = list(SECTION.iter_unpack(image[table : table + count * SECTION.size]))
    for _, kind, flags, _, start, size, link, *_ in sections:
        # The relocations of calls are those that name the section they apply to.
        if kind != SHT_RELA or flags & SHF_INFO_LINK or sections[link][1] != SHT_DYNSYM:
            continue
        symbols, names = sections[link][4], sections[sections[link][6]][4]
        for _, _, index, _ in RELOCATION.iter_unpack(image[start : start + size]):
            entry = symbols + index * SYMBOL.size
            name, info, _, defined_in, *_ = SYMBOL.unpack_from(image, entry)
            symbol = image[names + name : image.index(0, names + name)]
            if not defined_in and (b"4llvm" in symbol or b"4mlir" in symbol):
                image[entry + 4] = STB_WEAK << 4 | info & 0xF


if __name__ == "__main__":
    plugin = Path(sys.argv[1])
    content = bytearray(plugin.read_bytes())
    if content.startswith(ELF64_LITTLE_ENDIAN):
        weaken(content)
        plugin.write_bytes(content)
