"""Compares the text of each instruction with that of `cuobjdump -sass`, which
disassembles each kernel whole and by itself.

usage: compare_text.py CUOBJDUMP NVDISASM CUBIN...
"""

import re
import sys

from compare_registers import output

cuobjdump, nvdisasm, *cubins = sys.argv[1:]
compared = wrong = 0
for cubin in cubins:
    theirs: dict[tuple[str, str], list[str]] = {}
    for line in output(cuobjdump, "-sass", cubin):
        if "Function : " in line:
            kernel = line.split()[-1]
        elif found := re.match(r"\s*/\*([0-9a-f]+)\*/(.*);", line):
            theirs[kernel, found[1]] = found[2].split()
    for line in output("print-model", "--registers", "--nvdisasm", nvdisasm, cubin):
        first, *words = line.partition(" ; ")[0].split()
        if first == "kernel":
            kernel = words[0]
            continue
        compared += 1
        if words != theirs.get((kernel, first)):
            wrong += 1
            print(cubin, line, "but cuobjdump has", theirs.get((kernel, first)))
print(f"{compared} compared, {wrong} differ")
sys.exit(1 if wrong or not compared else 0)
