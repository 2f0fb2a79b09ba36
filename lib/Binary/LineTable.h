// Decodes the DWARF line programs of a cubin. LLVM's DWARFDebugLine cannot:
// NVIDIA records inlining with an opcode and a header field of its own.

#ifndef GESTELL_LIB_BINARY_LINETABLE_H
#define GESTELL_LIB_BINARY_LINETABLE_H

#include "gestell/LLVM.h"

namespace gestell {

struct LineRow {
  uint64_t Address = 0; ///< As stored: the relocation is not applied.
  unsigned File = 0;    ///< An index into the table's files, or NoIndex.
  unsigned Line = 0;
  unsigned Column = 0;
  /// The earlier row of the same sequence at which this one was inlined.
  unsigned InlinedAt = NoIndex;
  /// Where .debug_str names the inlined function.
  uint64_t FunctionName = 0;
};

/// The rows of one function.
struct LineSequence {
  /// Where the section holds its start, which a relocation ties to a symbol.
  uint64_t AddressField = 0;
  std::vector<LineRow> Rows;
};

struct LineTable {
  std::vector<std::string> Files;
  std::vector<LineSequence> Sequences;
};

/// Reads DWARF 2 to 4. A damaged section gives the sequences before the damage.
LineTable readLineTable(StringRef Section);

} // namespace gestell

#endif
