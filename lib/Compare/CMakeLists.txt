gestell_library(Compare USES Binary Wording)
