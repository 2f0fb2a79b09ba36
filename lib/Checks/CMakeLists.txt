gestell_library(Checks USES Analysis Report)
