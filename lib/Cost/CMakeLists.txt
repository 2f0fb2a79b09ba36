gestell_library(Cost USES Analysis)
