"""Records what each pass of Triton does to each operation.

Triton's passes cannot be watched from inside, but they keep locations. So before each pass, every
operation gets its own line in a snapshot as its location, and the next snapshot shows what became
of it. The last locations reach the line table of the cubin. LLVM's optimiser is watched in stock
opt, which stands in for Triton's own.
"""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ALIAS = re.compile(r"^(#\w+) = (.*)$", re.MULTILINE)
ALIAS_USE = re.compile(r"#\w+")
FILE_PLACE = re.compile(r'"[^"]*":(\d+):\d+')
OPERATION = re.compile(r'( *)(?:%[^=]* = )?"?([a-z_]+\.[\w.]+)')
VALUE = re.compile(r"[%^][\w.$#-]+")
# An instruction of LLVM, as opt prints it and as print<gestell> does.
INSTRUCTION = re.compile(r"  [^ \]]")
EVENT = re.compile(r"([a-z]+):([^( ]+)(?:\((\S+)\))?")
LONGEST_TEXT = 200


class Step(NamedTuple):
    """As a report has it."""

    name: str
    phase: str
    verb: str
    detail: str
    text: str
    previous: int | None


class Operation(NamedTuple):
    name: str
    text: str
    # The text without the names of values and layouts, which any pass may renumber.
    shape: str
    # The number of regions around it.
    depth: int
    # Its line in the snapshot before.
    origin: int | None


def read_snapshot(snapshot: str) -> dict[int, Operation]:
    """By the line on which each starts. One with regions has its location where it ends."""
    aliases = dict(ALIAS.findall(snapshot))

    def line_of(location: str) -> int | None:
        while not (place := FILE_PLACE.search(location)):
            inner = ALIAS_USE.search(location)
            if not inner or inner[0] not in aliases:
                return None
            location = aliases[inner[0]]
        return int(place[1])

    operations: dict[int, Operation] = {}
    opened: dict[int, int] = {}
    for number, line in enumerate(snapshot.splitlines(), 1):
        code, has_place, location = line.rpartition(" loc(")
        if not has_place or line.endswith(("{", ":")):
            code, location = line, ""
        if start := OPERATION.match(line):
            shape = VALUE.sub("%", ALIAS_USE.sub(lambda use: aliases.get(use[0], ""), code))
            text, depth = code.strip()[:LONGEST_TEXT], len(start[1])
            # The arguments of a function or a loop have locations of their own.
            shape = start[2] if " loc(" in code else shape.strip()
            operations[number] = Operation(start[2], text, shape, depth, line_of(location))
            opened[depth] = number
        elif location and line.lstrip().startswith("}"):
            if owner := opened.get(len(line) - len(line.lstrip())):
                operations[owner] = operations[owner]._replace(origin=line_of(location))
    return operations


class History:
    def __init__(self) -> None:
        self.steps: dict[Step, int] = {}
        # The latest step of each line of the latest snapshot.
        self.latest: dict[int, int | None] = {}
        self.operations: dict[int, Operation] = {}

    def add(self, step: Step) -> int:
        return self.steps.setdefault(step, len(self.steps))

    def note_snapshot(self, after: str, snapshot: Path) -> None:
        """`after` is the pass that ran last; empty before the first."""
        now = read_snapshot(snapshot.read_text("utf-8"))
        copies = Counter((each.origin, each.name) for each in now.values())
        latest = {}
        for line, new in now.items():
            old = self.operations.get(new.origin or 0)
            previous = self.latest.get(new.origin or 0)
            verb, detail = "", ""
            if not old:
                verb = "create"
            elif old.name != new.name:
                verb = "replace"
            elif copies[new.origin, new.name] > 1:
                verb = "clone"
            elif old.shape != new.shape:
                verb = "edit"
            elif new.depth < old.depth and after == "triton_licm":
                verb, detail = "move", "out-of-loop"
            phase = "mlir" if after else "input"
            step = Step(after or "input", phase, verb, detail, new.text, previous)
            latest[line] = self.add(step) if verb else previous
        self.latest, self.operations = latest, now

    def note_optimizer(self, printed: str) -> None:
        """From print<gestell>. The lines are then the instructions, counted from 1."""
        latest: dict[int, int | None] = {}
        for line in printed.splitlines():
            if not INSTRUCTION.match(line) or line.startswith("  erased "):
                continue
            text, _, events = line.strip().rpartition(" ; ")
            place = re.search(r"\bline=(\d+)", events)
            last = self.latest.get(int(place[1])) if place else None
            changes = [event for event in EVENT.findall(events) if event[1] != "input"]
            for number, (verb, name, detail) in enumerate(changes, 1):
                shown = text[:LONGEST_TEXT] if number == len(changes) else ""
                last = self.add(Step(name, "optimizer", verb, detail, shown, last))
            latest[len(latest) + 1] = last
        self.latest = latest

    def as_json(self) -> dict[str, object]:
        steps = [{"pass": step.name, **step._asdict()} for step in self.steps]
        lines = [self.latest.get(line) for line in range(max(self.latest, default=0) + 1)]
        return {"steps": steps, "lines": lines}


def number_instructions(module: str) -> str:
    """Gives each instruction of LLVM IR its number as its line."""
    free = 1 + max(map(int, re.findall(r"^!(\d+) = ", module, re.MULTILINE)), default=0)
    lines, places = [], []
    count, scope = 0, None
    for line in module.splitlines():
        if line.startswith("define "):
            scope = re.search(r"!dbg (!\d+)", line)
        count += bool(INSTRUCTION.match(line))
        # A switch takes several lines, of which the last has its attachments.
        if scope and (INSTRUCTION.match(line) or line.startswith("  ]")) and line[-1] != "[":
            lines.append(re.sub(r", !dbg !\d+", "", line) + f", !dbg !{free + count}")
            places.append(f"!{free + count} = !DILocation(line: {count}, scope: {scope[1]})")
        else:
            lines.append(line)
    return "\n".join([*lines, *places, ""])
