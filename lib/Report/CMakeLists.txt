gestell_library(Report)
