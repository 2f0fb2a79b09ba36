"""Analyses a file of kernels, and compares the findings with its comments.

usage: check_kernels.py FILE GESTELL-LOWER [OPTION...]

A comment speaks of the next line of code:

    // warning: KIND[: REGEX]    there is such a warning; REGEX is in its message or its fix
    // note: KIND[: REGEX]       there is such a note
    // no: KIND                  there is neither
    // warning(sm_75, sm_80): ...    on these architectures alone

A warning that no comment expects is a failure, unless its kind is not the one that the file's
folder is named for and its kernel is a faulty one, with a warning or a note that is expected.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
COMMENT = re.compile(r"\s*// (warning|note|no)(?:\(([\w, ]+)\))?: ([\w-]+)(?:: (.*))?$")


@dataclass(frozen=True)
class Expectation:
    line: int
    severity: str
    archs: str | None
    kind: str
    pattern: str | None

    def applies_to(self, arch: str) -> bool:
        return self.archs is None or arch in self.archs.split(", ")

    def matches(self, finding: Json) -> bool:
        return (
            finding["kind"] == self.kind
            and line_of(finding) == self.line
            and self.severity in ("no", finding["severity"])
            and bool(re.search(self.pattern or "", words_of(finding)))
        )


def line_of(finding: Json) -> int | None:
    return finding["source"] and int(finding["source"]["line"])


def words_of(finding: Json) -> str:
    return f"{finding['message']}; {finding['fix']['text']}"


def describe(finding: Json) -> str:
    return f"{line_of(finding)}: {finding['severity']}: {finding['kind']}: {words_of(finding)}"


def read_expectations(source: Path) -> Iterator[Expectation]:
    pending = []
    for number, text in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        if comment := COMMENT.match(text):
            pending.append(comment.groups())
        elif not text.lstrip().startswith(("//", "#pragma")):
            yield from (Expectation(number, *parts) for parts in pending)
            pending = []


def mismatches(kernels: list[Json], expected: list[Expectation], subject: str) -> Iterator[str]:
    findings = [finding for kernel in kernels for finding in kernel["findings"]]
    for want in expected:
        if any(map(want.matches, findings)) == (want.severity == "no"):
            seen = [
                describe(finding)
                for finding in findings
                if finding["kind"] == want.kind and abs((line_of(finding) or 0) - want.line) < 8
            ]
            yield f"{want.line}: expected {want.severity}: {want.kind}; nearby: {seen}"
    for kernel in kernels:
        left = [f for f in kernel["findings"] if not any(want.matches(f) for want in expected)]
        faulty = len(left) < len(kernel["findings"])
        for finding in left:
            if finding["severity"] == "warning" and (finding["kind"] == subject or not faulty):
                yield f"unexpected in {kernel['demangled']}: {describe(finding)}"
        if kernel["not_analysed"]:
            yield f"{kernel['demangled']} was not analysed: {kernel['not_analysed']}"


def main() -> int:
    source, tool, *options = sys.argv[1:]
    expected = list(read_expectations(Path(source)))
    if not expected:
        sys.exit(f"{source} expects nothing")
    if not any(option.startswith("--experiments=") for option in options):
        options.insert(0, "--experiments=0")
    command = [tool, source, "--format=json", *options]
    kernels = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)[
        "kernels"
    ]
    failures = [
        f"{arch}: {failure}"
        for arch in sorted({kernel["arch"] for kernel in kernels})
        for failure in mismatches(
            [kernel for kernel in kernels if kernel["arch"] == arch],
            [want for want in expected if want.applies_to(arch)],
            Path(source).parent.name,
        )
    ]
    print("\n".join(failures))
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
