"""Gestell's own suite. It stands on the lit module that other repositories use."""

import os
import shlex
import shutil
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

if not hasattr(config, "gestell_build"):
    lit_config.fatal("run lit on the build's test folder (build/test), or run utils/test.sh")

build = Path(config.gestell_build)
source = Path(__file__).resolve().parent

config.name = "Gestell"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".cu", ".ll", ".mlir", ".ptx", ".test"]
config.excludes = ["Inputs", "Tools"]
config.test_source_root = str(source)
config.test_exec_root = str(build / "test")

# The tools of this build, and of its LLVM, come before any others.
folders = [str(build / "test" / "bin"), str(build / "bin"), config.llvm_tools]
config.environment["PATH"] = os.pathsep.join([*folders, config.environment["PATH"]])
# No test reads or fills the user's cache.
config.environment["XDG_CACHE_HOME"] = str(build / "test" / "cache")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

lit_config.load_config(config, str(build / "share/gestell/lit/gestell.cfg.py"))

for name, value in {
    "%cases": str(source / "Cases"),
    "%source-root": str(source.parent),
    "%build-root": str(build),
    "%cmake": config.cmake,
    "%cpack": str(Path(config.cmake).with_name("cpack")),
    "%cxx": config.cxx,
}.items():
    config.substitutions.insert(0, (name, shlex.quote(value)))

# "%exits 2 COMMAND" passes if the command has that exit status.
config.substitutions.append(("%exits", """sh -c '"$@"; test $? = $0'"""))

# A tool that hangs fails its test, and not the whole run. lit needs psutil for that.
if lit_config.maxIndividualTestTimeIsSupported[0] and not lit_config.maxIndividualTestTime:
    lit_config.maxIndividualTestTime = 1800

for tool in ("chromium", "node", "git", "ninja", "dpkg-deb", "zsh", "man"):
    if found := shutil.which(tool):
        config.available_features.add(tool)
        config.substitutions.append((f"%{tool}", shlex.quote(found)))

for version in range(21, 13, -1):
    if found := shutil.which(f"opt-{version}"):
        config.available_features.add("older-opt")
        config.substitutions.append(("%older-opt", shlex.quote(found)))
        break

for version in (19, 20, 21):
    if found := shutil.which(f"clang++-{version}"):
        config.available_features.add("older-clang")
        config.substitutions.append(("%older-clang", shlex.quote(found)))
        break
