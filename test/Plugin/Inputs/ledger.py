"""Reads a ledger as docs/plugin.md describes it, with none of Gestell's code.

ledger.py FILE... checks that every reference in annotated IR or PTX resolves.
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

CREATE, CLONE, ERASE = 0, 1, 5
SELECTION = 4
PTX_PREFIX = "// gestell "
# The table that each leading field of a record refers to; "." is a plain number.
REFERENCES = {
    "p": "ss..p",
    "h": "ss",
    "t": "s",
    "r": "s",
    "g": "s.s",
    "n": "pss",
    "e": "t..hps",
    "d": "n.np..s",
    "i": "sn",
}


class BrokenError(Exception):
    pass


def require(holds: object, what: str) -> None:
    if not holds:
        raise BrokenError(what)


@dataclass
class Ledger:
    """Entry 0 of each table stands for none."""

    strings: list[str] = field(default_factory=lambda: [""])
    tables: dict[str, list[list[int]]] = field(
        default_factory=lambda: {k: [[]] for k in REFERENCES}
    )
    events: list[list[list[int]]] = field(default_factory=lambda: [[]])

    def size(self, table: str) -> int:
        return len(self.strings if table == "s" else self.tables[table])

    def opcode(self, node: int) -> str:
        return self.strings[self.tables["h"][self.events[node][-1][3]][0]]

    def phase(self, event: list[int]) -> int:
        return self.tables["t"][event[0]][1]

    def passes(self) -> set[str]:
        return {self.strings[step[0]] for step in self.tables["t"][1:]}


def read(lines: list[str]) -> Ledger:
    heading = re.fullmatch(r"ledger version 2 nodes (\d+)", lines[0])
    require(heading and lines[-1] == "end", "the ledger has no heading or no end")
    ledger = Ledger()
    for line in lines[1:-1]:
        numbers, _, quoted = line[1:].partition(' "')
        fields = [int(number) for number in numbers.split()]
        if line[0] == "s":
            ledger.strings.append(quoted[:-1])
            continue
        ledger.tables[line[0]].append(fields)
        if line[0] == "n":
            ledger.events.append([])
        elif line[0] == "e":
            ledger.events[-1].append(fields)
    require(heading and int(heading[1]) == ledger.size("n") - 1, "the count of nodes is wrong")
    check_references(ledger)
    return ledger


def check_references(ledger: Ledger) -> None:
    for kind, targets in REFERENCES.items():
        for record in ledger.tables[kind][1:]:
            for table, value in zip(targets, record, strict=False):
                require(table == "." or 0 <= value < ledger.size(table), f"{kind} {record} dangles")
    for node, events in enumerate(ledger.events[1:], 1):
        require(events and events[0][1] in (CREATE, CLONE), f"node {node} was never made")
        require(all(source < node for source in events[0][6:]), f"node {node} predates its source")
        require(all(e[1] not in (CREATE, CLONE) for e in events[1:]), f"node {node} was made twice")
        require(all(e[1] != ERASE for e in events[:-1]), f"node {node} outlives its erasure")
        steps = [event[0] for event in events]
        require(steps == sorted(steps) and steps[0] > 0, f"node {node} goes back in time")
        for event in events:
            require(all(0 < s < ledger.size("n") for s in event[6:]), f"node {node} dangles")


def check_ir(text: str) -> Ledger:
    stored = re.findall(r'^!\d+ = !\{!"(ledger version .*)\\0A"\}$', text, re.MULTILINE)
    require(len(stored) == 1, "the IR does not hold exactly one ledger")
    ledger = read(stored[0].replace("\\22", '"').split("\\0A"))
    numbers = dict(re.findall(r"^(!\d+) = !\{i32 (\d+)\}$", text, re.MULTILINE))
    seen: set[int] = set()
    # A switch spreads over several lines.
    for line in re.sub(r"\n(    |  \])", " ", text).splitlines():
        if not line.startswith("  "):
            continue
        mark = re.search(r"!gestell\.id (!\d+)", line)
        node = int(numbers[mark[1]]) if mark else 0
        require(0 < node < ledger.size("n") and node not in seen, f"no id of its own: {line}")
        require(ledger.events[node][-1][1] != ERASE, f"erased, yet present: {line}")
        require(ledger.opcode(node) in line, f"the ledger has {ledger.opcode(node)}: {line}")
        seen.add(node)
    return ledger


def check_ptx(text: str) -> Ledger:
    lines = text.splitlines()
    ledger = read([line[len(PTX_PREFIX) :] for line in lines if line.startswith(PTX_PREFIX)])
    for line in lines:
        if mark := re.match(r"\t// gestell (\d+)", line):
            node = int(mark[1])
            require(0 < node < ledger.size("n"), f"the mark dangles: {line}")
            require(ledger.phase(ledger.events[node][0]) >= SELECTION, f"not machine code: {line}")
    return ledger


def without_annotations(ptx: str) -> str:
    return re.sub(r"^\t?// gestell .*\n", "", ptx, flags=re.MULTILINE)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        content = Path(name).read_text(encoding="utf-8")
        found = check_ptx(content) if name.endswith(".ptx") else check_ir(content)
        print(f"{Path(name).name}: {found.size('n') - 1} nodes resolve")
