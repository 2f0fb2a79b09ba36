// The stored form of a ledger, as annotated IR and PTX carry it.

#ifndef GESTELL_PROVENANCE_LEDGERTEXT_H
#define GESTELL_PROVENANCE_LEDGERTEXT_H

#include "gestell/Provenance/Ledger.h"

namespace gestell {

constexpr unsigned LedgerVersion = 2;

/// What every annotation in PTX starts with.
constexpr llvm::StringLiteral PtxCommentPrefix = "// gestell ";

/// Writes one record a line, each after \p Prefix.
void writeLedger(const Ledger &L, raw_ostream &OS, StringRef Prefix = "");

/// Reads what writeLedger wrote, and checks that every reference resolves.
Expected<Ledger> readLedger(StringRef Text, StringRef Prefix = "");

/// Splits annotated PTX into its code and the ledger that ends it. The second
/// part is empty for plain PTX.
std::pair<StringRef, StringRef> splitAnnotatedPtx(StringRef Ptx);

/// Prints \p Text in printable ASCII, which is all that ptxas accepts even in a
/// comment.
void printAscii(StringRef Text, raw_ostream &OS);

/// Blanks Gestell's comments. It keeps their lines, which the cubin's map
/// counts.
std::string withoutComments(StringRef Ptx);

} // namespace gestell

#endif
