// Prints a report, or the difference between two, in the format asked for.

#ifndef GESTELL_VIEWS_VIEWS_H
#define GESTELL_VIEWS_VIEWS_H

#include "gestell/Compare/Diff.h"
#include "gestell/Compare/Expectations.h"
#include "gestell/Report/Report.h"

namespace gestell {

enum class ReportFormat : uint8_t {
  Text,
  Json,
  Sarif,
  Html,
  Listing,
  Facts,
  Baseline
};
enum class DiffFormat : uint8_t { Text, Json, Html, Markdown };

struct ViewOptions {
  /// Use ANSI colours in the formats for a terminal.
  bool Color = false;
  /// Show notes and silenced findings, which are otherwise only counted.
  bool Notes = false;
  /// Summarise every kernel, not only those with warnings.
  bool Summary = false;
  /// Show every experiment, not only the proof.
  bool AllExperiments = false;
  /// The column at which prose wraps; 0 for none.
  unsigned Width = 0;
  /// The folder that SARIF's paths are relative to; empty for the working one.
  std::string SourceRoot;
};

/// Whether \p OS is a terminal that shows colours, and NO_COLOR is not set.
bool wantsColor(const raw_ostream &OS);

/// The width of \p OS if it is a terminal, else 0.
unsigned terminalWidth(const raw_ostream &OS);

void printReport(const Report &R, ReportFormat Format,
                 const ViewOptions &Options, raw_ostream &OS);

void printDiff(const ReportDiff &D, DiffFormat Format,
               const ViewOptions &Options, raw_ostream &OS);

/// The JSON form of a diff.
void writeDiff(const ReportDiff &D, raw_ostream &OS);

/// Shows each expectation that failed, with what was found and the culprit, and
/// then one line with the totals.
void printVerification(const Verification &V, const Report &R,
                       const ViewOptions &Options, raw_ostream &OS);

} // namespace gestell

#endif
