// What each of LLVM's passes is for, as far as replays depend on it: which
// may be left out, and in what order to try them. Blame goes by what a pass
// did.

#ifndef GESTELL_CORRELATE_PASSROLES_H
#define GESTELL_CORRELATE_PASSROLES_H

#include "gestell/LLVM.h"

namespace gestell {

enum class PassRole : uint8_t {
  /// Gives code the form that later passes or the printer need.
  Required,
  /// Runs, but leaves the code of a GPU kernel as it is.
  Inert,
  /// Turns variables into values, which is what the source meant.
  Promoter,
  /// Opens the way for others, and is seldom an author itself.
  Enabler,
  /// Copies code: the unrollers and the inliner.
  Copier,
  /// Rewrites a great deal into equal forms, and now and then does harm.
  Simplifier,
  /// Any other of LLVM's own.
  Transform,
  /// Not in a stock pipeline, so it may do anything.
  Foreign,
};

PassRole roleOf(StringRef Pass);

/// The passes of the table, in the order of their names.
std::vector<StringRef> passesWithRoles();

/// Whether a replay may leave out the LLVM pass \p Pass: the compile is still
/// correct without it, and may give other code.
inline bool isOptional(StringRef Pass) {
  return roleOf(Pass) > PassRole::Inert;
}

/// The same for an MLIR pass.
bool isOptionalInMlir(StringRef Pass);

/// Whether \p Pass makes copies of a loop's body, in LLVM or in MLIR.
bool unrolls(StringRef Pass);

} // namespace gestell

#endif
