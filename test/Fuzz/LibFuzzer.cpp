// Connects a fuzz target to libFuzzer.

#include "Fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  gestell::fuzz({Data, Size});
  return 0;
}
