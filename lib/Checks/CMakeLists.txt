gestell_library(Checks USES Cost Wording)
