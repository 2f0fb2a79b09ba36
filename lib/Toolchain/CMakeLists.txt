gestell_library(Toolchain)
