gestell_library(Experiment USES Correlate Toolchain)
