// Silences findings. A comment, `// gestell-ignore: KIND[,KIND]`, stands at the
// end of the finding's line or alone on the line before it. A rule comes from a
// settings file.

#ifndef GESTELL_REPORT_SUPPRESSION_H
#define GESTELL_REPORT_SUPPRESSION_H

#include "gestell/Report/Report.h"

namespace gestell {

/// The most spellings that the braces of one glob may stand for.
constexpr size_t MostGlobAlternatives = 256;

/// It silences the findings that match each part that it has.
struct IgnoreRule {
  std::vector<Kind> Kinds;
  /// Globs, one of which the finding's file must match.
  std::vector<std::string> Paths;
  /// The absolute folder from which those start.
  std::string Folder;
  /// A regular expression for the kernel's name.
  std::string Kernel;
};

/// Moves each finding that a comment in \p R's sources or one of \p Rules names
/// to its kernel's Silenced list. A comment that names no kind gets a remark.
/// Applying this twice changes nothing.
void applySuppressions(Report &R, ArrayRef<IgnoreRule> Rules = {});

} // namespace gestell

#endif
