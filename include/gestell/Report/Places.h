// Finds the source lines in a report, and their text.

#ifndef GESTELL_REPORT_PLACES_H
#define GESTELL_REPORT_PLACES_H

#include "gestell/Report/Report.h"
#include "llvm/ADT/StringMap.h"

namespace gestell {

/// Calls \p Visit on every source line that \p K holds, at any depth.
void forEachPlace(KernelReport &K, function_ref<void(SourceLine &)> Visit);

inline bool onSameLine(const SourceLine &A, const SourceLine &B) {
  return A.Line == B.Line && A.File == B.File;
}

/// The lines of a report's sources. The report must outlive it.
class SourceText {
public:
  explicit SourceText(const Report &R);

  /// The lines of \p File without their endings; none if the report lacks it.
  ArrayRef<StringRef> lines(StringRef File) const;
  std::optional<StringRef> line(const SourceLine &Place) const;

private:
  llvm::StringMap<std::vector<StringRef>> Files;
};

/// Splits \p Text at each LF or CR LF.
std::vector<StringRef> splitLines(StringRef Text);

} // namespace gestell

#endif
