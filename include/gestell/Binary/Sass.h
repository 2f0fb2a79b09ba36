// The one place where SASS text is parsed. nvdisasm is slow to start, so the
// code of many kernels of one architecture, from any number of cubins, goes
// through one call:
//
//   write joinCode(Kernels) to FILE
//   parseSass(the output of `nvdisasm -b SM90 FILE`, Kernels)

#ifndef GESTELL_BINARY_SASS_H
#define GESTELL_BINARY_SASS_H

#include "gestell/Binary/Kernel.h"

namespace gestell {

/// Each distinct instruction of \p Kernels once. About two thirds of a large
/// cubin repeat an earlier instruction, and nvdisasm's time goes by the count.
std::string joinCode(ArrayRef<Kernel *> Kernels);

/// nvdisasm prints nothing if it cannot decode one instruction. This makes a
/// NOP of each that its \p Complaints name, and returns their indices.
std::vector<unsigned> blankRefused(std::string &Joined, StringRef Complaints);

/// The raw disassembly of some kernels' joined code. It refers to its text.
class SassListing {
public:
  static Expected<SassListing> read(StringRef Text, ArrayRef<Kernel *> Kernels,
                                    ArrayRef<unsigned> Refused = {});

  /// Fills the instructions of one of those kernels; threads may fill several
  /// at once. An instruction that is not understood is marked unknown.
  void fill(Kernel &K) const;

private:
  /// The line of each instruction, by the bits that show in its text.
  DenseMap<std::pair<uint64_t, uint64_t>, unsigned> LineOf;
  std::vector<StringRef> Lines;
};

/// Reads \p Listing, and fills all of \p Kernels.
Error parseSass(StringRef Listing, ArrayRef<Kernel *> Kernels);

/// Prints a kernel's instructions, one a line, with their offsets.
void printSass(const Kernel &K, raw_ostream &OS);

/// Every opcode that Gestell knows, without modifiers.
std::vector<StringRef> knownOpcodes();

} // namespace gestell

#endif
