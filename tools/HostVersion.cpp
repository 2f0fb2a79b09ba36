// Part of each plugin: stops a program of another LLVM version with a message,
// before the plugin's code can meet that LLVM's objects and crash.

#include "llvm/Config/llvm-config.h"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

[[gnu::constructor(101)]] static void refuseOtherVersions() {
  auto *Ask = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(
      dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  char Host[32] = "15 or older";
  if (Ask) {
    unsigned Major = 0, Minor = 0, Patch = 0;
    Ask(&Major, &Minor, &Patch);
    if (Major == LLVM_VERSION_MAJOR && Minor == LLVM_VERSION_MINOR)
      return;
    std::snprintf(Host, sizeof Host, "%u.%u", Major, Minor);
  } else if (!dlsym(RTLD_DEFAULT, "LLVMContextCreate")) {
    // Since LLVM 16 the two come from one source file. A program that has
    // neither does not say what it is.
    return;
  }
  std::fprintf(stderr,
               "gestell: error: this plugin was built for LLVM %d.%d, and this "
               "program runs LLVM %s; use LLVM %d's tools, or build Gestell "
               "against this LLVM with -DLLVM_DIR\n",
               LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, Host,
               LLVM_VERSION_MAJOR);
  std::_Exit(1);
}
