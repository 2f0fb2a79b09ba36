// Reads what `ptxas -v` prints about each kernel.

#include "gestell/Binary/Cubin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace gestell;

void gestell::applyPtxasMessages(StringRef Messages,
                                 std::vector<Kernel> &Kernels) {
  llvm::StringMap<Kernel *> ByName;
  for (Kernel &K : Kernels)
    ByName[K.Name] = &K;

  Kernel *Described = nullptr;
  for (StringRef Line : llvm::split(Messages, '\n')) {
    StringRef Said = Line.split(": ").second.trim();
    if (Said.consume_front("Function properties for ")) {
      Described = ByName.lookup(Said);
    } else if (Line.contains(" bytes spill stores") && Line.starts_with(" ")) {
      // "    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads"
      unsigned Bytes = 0;
      if (Described && !Line.split(", ").second.consumeInteger(10, Bytes))
        Described->SpillBytes = Bytes;
    } else if (!Said.starts_with("Compiling entry function")) {
      for (StringRef Word : llvm::split(Said, ' '))
        if (Kernel *Named = ByName.lookup(Word.trim("'.,")))
          Named->PtxasMessages.push_back(Said.str());
    }
  }
}
