"""record.py VARIANTS LAUNCHES OUT OTHER...: what gestell-run would write for a variants folder.

Each launch's base takes the launch's "us". Its other codes take the OTHER objects in turn,
and the last of those for the rest.
"""

import json
import sys
from itertools import chain, repeat
from pathlib import Path

folder, launches, out = map(Path, sys.argv[1:4])
others = [json.loads(text) for text in sys.argv[4:]]
saved = json.loads((folder / "variants.json").read_text())["variants"]
recording = json.loads(launches.read_text())
for launch in recording["launches"]:
    results = chain(others, repeat(others[-1]))
    for code in (code for code in saved if code["kernel"] == launch["kernel"]):
        assert (folder / code["cubin"]).exists()
        result = {"us": launch["us"], "same_result": True} if code["base"] else next(results)
        launch.setdefault("variants", []).append({"code_sha256": code["code_sha256"], **result})
        launch.setdefault("replay", {"program_us": launch["us"]})
out.write_text(json.dumps(recording))
