gestell_library(Compare USES Report)
