// Chooses the view of a report, and asks the terminal what it can show.

#include "Formats.h"
#include "gestell/Report/Baseline.h"
#include "gestell/Views/Html.h"
#include "llvm/Support/Process.h"
#include <sys/ioctl.h>
#include <unistd.h>

namespace gestell {

bool wantsColor(const raw_ostream &OS) {
  return OS.has_colors() &&
         llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
}

unsigned terminalWidth(const raw_ostream &OS) {
  // llvm::sys::Process reads only COLUMNS, which shells do not export.
  winsize Size{};
  if (!OS.is_displayed() ||
      ioctl(&OS == &llvm::errs() ? STDERR_FILENO : STDOUT_FILENO, TIOCGWINSZ,
            &Size) != 0)
    return 0;
  return Size.ws_col;
}

void printReport(const Report &R, ReportFormat Format,
                 const ViewOptions &Options, raw_ostream &OS) {
  Printer P(OS, Options);
  switch (Format) {
  case ReportFormat::Text:
    return printText(R, P);
  case ReportFormat::Json:
    return writeReport(R, OS);
  case ReportFormat::Sarif:
    return printSarif(R, Options, OS);
  case ReportFormat::Html:
    return printHtml(R, OS);
  case ReportFormat::Listing:
    return printListing(R, P);
  case ReportFormat::Facts:
    return printFacts(R, P);
  case ReportFormat::Baseline:
    return writeBaseline(R, OS);
  }
}

void printDiff(const ReportDiff &D, DiffFormat Format,
               const ViewOptions &Options, raw_ostream &OS) {
  Printer P(OS, Options);
  switch (Format) {
  case DiffFormat::Text:
    return printDiffText(D, P);
  case DiffFormat::Json:
    return writeDiff(D, OS);
  case DiffFormat::Html:
    return printHtml(D, OS);
  case DiffFormat::Markdown:
    return printDiffMarkdown(D, Options, OS);
  }
}

} // namespace gestell
