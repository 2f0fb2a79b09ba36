// What a report keeps of the ledger: the IR behind a kernel, and what each pass
// did to each instruction.

#ifndef GESTELL_REPORT_HISTORY_H
#define GESTELL_REPORT_HISTORY_H

#include "gestell/Report/Finding.h"

namespace gestell {

struct HistoryStep {
  std::string Pass;
  /// "input", "mlir", "optimizer", "codegen", "selection", "machine" or
  /// "unwatched".
  std::string Phase;
  /// "create", "clone", "edit", "move", "replace" or "affect".
  std::string Verb;
  std::string Detail; ///< "out-of-loop".
  /// The instruction after this step. Captured only for the HTML view.
  std::string Text;
  /// The step before it, as an index into the same list.
  std::optional<unsigned> Previous;

  template <typename Fields> void fields(Fields &F) {
    F("pass", Pass);
    F("phase", Phase);
    F("verb", Verb);
    F.orNull("detail", Detail);
    F.orNull("text", Text);
    F("previous", Previous);
  }
};

/// One line of a kernel's IR or PTX.
struct StageLine {
  /// For PTX, the line in the file that ptxas read; for IR, counted from 1
  /// within the kernel's own listing.
  unsigned Number = 0;
  std::string Text;
  SourceLine Source;
  /// For PTX, the Number of the IR line that it came from.
  std::optional<unsigned> IRLine;
  /// Its latest step, as an index into the kernel's steps.
  std::optional<unsigned> History;

  template <typename Fields> void fields(Fields &F) {
    F("line", Number);
    F("text", Text);
    F("source", Source);
    F("ir_line", IRLine);
    F("history", History);
  }
};

} // namespace gestell

#endif
