"""keeps.py OLD < NEW: fails unless NEW has all that OLD has. It may have more fields."""

import json
import sys
from pathlib import Path


def compare(old: object, new: object, where: str) -> None:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            assert key in new, f"{where}.{key} is gone"
            compare(old[key], new[key], f"{where}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new)):
            compare(before, after, f"{where}[{index}]")
    else:
        assert old == new or where == ".schema", f"{where} was {old}, and is {new}"


compare(json.loads(Path(sys.argv[1]).read_bytes()), json.load(sys.stdin.buffer), "")
