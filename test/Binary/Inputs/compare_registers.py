"""Compares the registers that Gestell says each instruction reads and writes
with the marks of `nvdisasm --print-life-ranges`.

usage: compare_registers.py NVDISASM CUBIN...
"""

import re
import subprocess
import sys
from collections import Counter

Marks = dict[tuple[str, int], tuple[set[str], set[str]]]

FILES = {"GPR": "R", "PRED": "P", "UGPR": "UR", "UPRED": "UP"}
# nvdisasm marks the whole calling convention on a call, and no predicate for PR.
UNMARKED = ("CALL", "RET", "P2R", "R2P")


def output(*command: str) -> list[str]:
    return subprocess.run(command, check=True, text=True, capture_output=True).stdout.splitlines()


def name_columns(header: list[str]) -> dict[int, str]:
    """The header names each file, then spells each register's number downwards."""
    titles, *digits = header
    columns = {}
    for box in re.finditer(r"(?<=\|)[^|]+", titles):
        prefix = FILES.get(box.group().strip())
        first = max(row.find("#", box.start(), box.end()) for row in digits) + 1
        for column in range(first, box.end()):
            number = "".join(row[column] for row in digits).strip()
            if prefix and number:
                columns[column] = prefix + str(int(number))
    return columns


def life_ranges(nvdisasm: str, cubin: str) -> Marks:
    marks: Marks = {}
    kernel = ""
    header: list[str] = []
    columns: dict[int, str] = {}
    for line in output(nvdisasm, "-c", "-plr", "-lrm", "narrow", cubin):
        code, _, table = line.partition("// |")
        table = "|" + table
        if "GPR" in table or "PRED" in table:
            header = [table]
        elif header and len(table) > 1:
            header.append(table)
        elif header:
            columns, header = name_columns(header), []
        if section := re.match(r"\s*\.section\s+\.text\.([^,]+)", code):
            kernel = section[1]
        if (place := re.match(r"\s*/\*([0-9a-f]+)\*/", code)) and len(table) > 1:
            marks[kernel, int(place[1], 16)] = (
                {name for at, name in columns.items() if table[at] in "^x"},
                {name for at, name in columns.items() if table[at] in "vx"},
            )
    return marks


def main() -> int:
    nvdisasm, *cubins = sys.argv[1:]
    compared = 0
    wrong: Counter[str] = Counter()
    for cubin in cubins:
        marks = life_ranges(nvdisasm, cubin)
        kernel = ""
        for line in output("print-model", "--registers", "--nvdisasm", nvdisasm, cubin):
            if line.startswith("kernel "):
                kernel = line.split()[1]
            found = re.match(r"(\w+) ((?:@\S+ +)?([\w.]+).*) ; \[(.*)\] \[(.*)\]( unknown)?", line)
            if not found or found[3].startswith(UNMARKED):
                continue
            writes, reads = marks.get((kernel, int(found[1], 16)), (set(), set()))
            ours = set(found[4].split()), set(found[5].split())
            # A guarded write may count as a read of the old value.
            slack = writes if found[2].startswith("@") else set()
            compared += 1
            if found[6] or ours[0] != writes or ours[1] | slack != reads | slack:
                wrong[found[3]] += 1
                if wrong[found[3]] == 1:
                    print(cubin, line, "but nvdisasm has", sorted(writes), sorted(reads))
    print(f"{compared} compared, {wrong.total()} differ")
    return 1 if wrong or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
