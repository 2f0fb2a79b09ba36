gestell_library(Driver USES Experiment Correlate Profile Compare Toolchain)
