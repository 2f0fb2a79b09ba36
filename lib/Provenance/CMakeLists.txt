gestell_library(Provenance)
