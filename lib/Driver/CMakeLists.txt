gestell_library(Driver USES Experiment Correlate Profile Toolchain)
