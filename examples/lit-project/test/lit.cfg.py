# ruff: noqa: F821
# lit defines config and lit_config.
import lit.formats

config.name = "GuardedKernels"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu", ".ll"]
config.test_exec_root = lit_config.params["output"]

# The one line that Gestell needs.
lit_config.load_config(config, lit_config.params["gestell"])
