gestell_library(Wording USES Report)
