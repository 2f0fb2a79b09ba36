"""Writes two reports that no compiler gives quickly, from a real one."""

import json
import sys
from pathlib import Path

MARKUP = '</script><img src=x onerror="ran=1"><!--'
# The fields that hold a user's or a compiler's own text.
FREE_TEXT = {"demangled", "file", "path", "input", "message", "reason", "pass", "text", "change"}


def with_markup(value, key=""):
    if isinstance(value, dict):
        return {name: with_markup(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [with_markup(item, key) for item in value]
    return value + MARKUP if isinstance(value, str) and key in FREE_TEXT else value


def lengthened(report, count):
    kernel = next(k for k in report["kernels"] if k["name"] == "columns")
    body = kernel["instructions"]
    body += [body[at % len(body)] | {"offset": 16 * at} for at in range(len(body), count)]
    return report | {"kernels": [kernel]}


real = json.loads(Path(sys.argv[1]).read_text())
Path("markup.json").write_text(json.dumps(with_markup(real)))
Path("long.json").write_text(json.dumps(lengthened(real, 50_000)))
