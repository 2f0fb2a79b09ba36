// Lists each pass that has a role, and whether Gestell takes it to be optional.

#include "gestell/Correlate/PassRoles.h"
#include "llvm/Support/raw_ostream.h"

int main() {
  for (llvm::StringRef Pass : gestell::passesWithRoles())
    llvm::outs() << Pass
                 << (gestell::isOptional(Pass) ? " optional\n" : " required\n");
  return 0;
}
