gestell_library(Source USES Binary Report Toolchain)
