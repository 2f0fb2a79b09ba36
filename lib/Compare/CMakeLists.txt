gestell_library(Compare USES Wording)
