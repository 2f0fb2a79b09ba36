// Turns the verified fixes of a report into changes of the user's files.

#ifndef GESTELL_PATCH_PATCH_H
#define GESTELL_PATCH_PATCH_H

#include "gestell/Driver/Driver.h"

namespace gestell {

struct PatchedFile {
  /// As the report names it.
  std::string Path;
  /// Its bytes.
  std::string Before, After;
};

struct Patch {
  std::vector<PatchedFile> Files;
  /// A line for each fix that it makes, and for each that it leaves out.
  std::vector<std::string> Made, LeftOut;
};

/// Takes each verified fix of \p Found that has no caveat, or is for one of the
/// kinds \p Accepted. \p Inputs are then analysed again with those made, until
/// no fix is left. Fails if a file has changed since \p Found was made.
Expected<Patch> planFixes(const Report &Found, ArrayRef<Kind> Accepted,
                          ArrayRef<std::string> Inputs, DriverOptions Options,
                          const Toolchain &Tools);

/// As a unified diff, for `patch -p1` and `git apply`.
void printPatch(const Patch &Changes, raw_ostream &OS);

/// Changes no file unless all are as they were, and can be written.
Error applyPatch(const Patch &Changes);

} // namespace gestell

#endif
