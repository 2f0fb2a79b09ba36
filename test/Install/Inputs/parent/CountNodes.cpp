#include "gestell/Provenance/Ledger.h"

int main() {
  gestell::Ledger Log;
  llvm::outs() << "node " << Log.addNode({}) << '\n';
}
