gestell_library(Provenance Ledger.cpp LedgerText.cpp Slice.cpp)
