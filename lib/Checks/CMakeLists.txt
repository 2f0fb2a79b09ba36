gestell_library(Checks USES Cost Report)
