// Turns printed PTX and a ledger into one annotated file.

#ifndef GESTELL_LIB_PASSES_ANNOTATEDPTX_H
#define GESTELL_LIB_PASSES_ANNOTATEDPTX_H

#include "gestell/Provenance/Ledger.h"

namespace gestell {

/// The comment that the printer puts before each instruction, followed by its
/// node. No inline PTX that ptxas accepts holds a control character.
constexpr llvm::StringLiteral PrinterMark = "\001gestell ";

/// Writes \p Printed with a readable comment for each mark, and then as much of
/// \p Log as those refer to.
void writeAnnotatedPtx(StringRef Printed, const Ledger &Log, raw_ostream &OS);

} // namespace gestell

#endif
