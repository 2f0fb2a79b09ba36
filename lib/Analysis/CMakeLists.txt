gestell_library(Analysis USES Binary)
