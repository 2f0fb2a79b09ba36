"""make_variants.py FOLDER BASE.cubin OTHER.cubin...: a variants folder, made by hand.

A cubin's stem stands in for its hash, and may change rounding if it starts with "rounding".
"""

import json
import re
import sys
from pathlib import Path

folder, *cubins = map(Path, sys.argv[1:])
variants = [
    {
        "kernel": kernel.decode(),
        "cubin": str(cubin.resolve()),
        "code_sha256": cubin.stem,
        "base": cubin == cubins[0],
        "may_change_rounding": cubin.stem.startswith("rounding"),
    }
    for cubin in cubins
    for kernel in sorted(set(re.findall(rb"\.nv\.constant0\.(\w+)", cubin.read_bytes())))
]
folder.mkdir(exist_ok=True)
(folder / "variants.json").write_text(json.dumps({"schema": 1, "variants": variants}))
