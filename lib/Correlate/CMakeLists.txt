gestell_library(Correlate USES Checks Provenance Source)
