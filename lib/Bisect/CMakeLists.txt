gestell_library(Bisect USES Driver Compare)
