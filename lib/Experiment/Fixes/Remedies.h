// The edits that a person would try. Each function gives nothing where its
// remedy does not fit the finding, or where the source has no place for it.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_REMEDIES_H
#define GESTELL_LIB_EXPERIMENT_FIXES_REMEDIES_H

#include "Site.h"

namespace gestell::fixes {

struct Remedy {
  /// What to write and where, as a noun phrase: "__restrict__ on in and out".
  std::string Text;
  std::vector<SourceEdit> Edits;
  /// What the author must guarantee, or how the numerics change.
  std::string Caveat;
  /// The fault of the source that it shows, if it works. Empty for an edit that
  /// would also hide a compiler's fault.
  std::string Shows;

  explicit operator bool() const { return !Edits.empty(); }
  /// Both remedies at once; nothing unless both fit.
  Remedy with(const Remedy &Other) const;
};

Remedy allowMoreRegisters(const Site &At);
Remedy allowFewerRegisters(const Site &At);

Remedy unrollInFull(const Site &At);
Remedy unrollLess(const Site &At);
Remedy unrollMore(const Site &At);

Remedy restrictPointers(const Site &At);
Remedy alignAccesses(const Site &At);
Remedy copyByFields(const Site &At);
Remedy keepParametersConstant(const Site &At);

Remedy useSinglePrecision(const Site &At);
Remedy fuseByName(const Site &At);

Remedy forceInlining(const Site &At);

Remedy padTile(const Site &At);

/// For MLIR: an `alignment` or the `contract` flag.
Remedy annotateOperations(const Site &At);

} // namespace gestell::fixes

#endif
