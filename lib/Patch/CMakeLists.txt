gestell_library(Patch USES Bisect)
