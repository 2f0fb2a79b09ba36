// The edits that a person would try. Each function gives nothing where its
// remedy does not fit the finding, or where the source has no place for it.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_REMEDIES_H
#define GESTELL_LIB_EXPERIMENT_FIXES_REMEDIES_H

#include "Site.h"
#include "gestell/Correlate/Aliases.h"
#include "gestell/Wording/Advice.h"
#include "gestell/Wording/Edits.h"
#include "gestell/Wording/Reasons.h"

namespace gestell::fixes {

struct Remedy {
  /// What to write and where, with any caveat: "__restrict__ on in and out".
  Message What;
  std::vector<SourceEdit> Edits;
  /// The advice that it carries out. If it fails, that advice is refuted.
  std::vector<const Wording *> Follows;
  /// The fault of the source that it shows, if it works. None for an edit that
  /// would also hide a compiler's fault.
  std::vector<Message> Shows;
  /// There is no edit, since the source already follows that advice.
  bool AlreadyThere = false;
  Effect Sought = Effect::Removes;
  /// There is no edit, since a launch would break its caveat. This says so.
  Message RuledOut;

  explicit operator bool() const { return !Edits.empty(); }
  /// Both remedies at once; nothing unless both fit.
  Remedy with(const Remedy &Other) const;
  Remedy ruledOut(const Message &Why) const {
    return {{}, {}, Follows, {}, false, Sought, Why};
  }
};

/// The remedies for each kind of finding, best first. Some may be empty.
#define KIND(Id, ...) std::vector<Remedy> remediesFor##Id(const Site &At);
#include "gestell/Report/Kinds.def"

/// For both kinds of pressure: \p Bounds, and less unrolling.
std::vector<Remedy> boundsOrLessUnrolling(const Site &At, Remedy Bounds);

Remedy allowMoreRegisters(const Site &At);
Remedy allowFewerRegisters(const Site &At);
/// The launch bounds that leave each thread at least \p Registers.
Remedy allowRegisters(const Site &At, unsigned Registers);

Remedy unrollInFull(const Site &At);
Remedy unrollLess(const Site &At);
Remedy unrollMore(const Site &At);
/// \p Count 0 unrolls in full.
Remedy unrollBy(const Site &At, const SourceLine &Loop, unsigned Count);
/// Nothing for a loop that has a pragma, or enough copies.
Remedy unrollForLoads(const Site &At);

/// Lets the compiler count the trips of a loop whose step may wrap.
Remedy signStep(const Site &At);
Remedy continueForBreak(const Site &At);
Remedy keepBranch(const Site &At);

/// For loads that stay behind stores: __restrict__, and __ldg().
std::vector<Remedy> freeLoads(const Site &At);
/// Says so if a launch passes one of \p Among the buffer of another parameter.
Message sharedBuffer(const Site &At, ArrayRef<const syntax::Variable *> Among);
Remedy restrictPointers(const Site &At);
Remedy alignAccesses(const Site &At);
Remedy copyByFields(const Site &At);
Remedy keepParametersConstant(const Site &At);

Remedy useSinglePrecision(const Site &At);
Remedy fuseByName(const Site &At);
Remedy useWordArithmetic(const Site &At);

Remedy forceInlining(const Site &At);

Remedy padTile(const Site &At);
Remedy swizzleTile(const Site &At);

/// For MLIR: an `alignment` or the `contract` flag.
Remedy annotateOperations(const Site &At);

} // namespace gestell::fixes

#endif
