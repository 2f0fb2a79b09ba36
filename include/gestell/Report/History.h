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

/// A digest of what one run of a pass did, to the kernel or to its callees. The
/// first two are of the input, with "code" and "hints" for a pass.
struct DigestReport {
  /// A caller's is above those of its callees.
  unsigned Level = 0;
  std::string Pass;
  std::string Phase;
  unsigned Run = 0;
  /// It rises along the pipeline, whether or not passes change anything.
  unsigned Position = 0;
  uint32_t Digest = 0;

  template <typename Fields> void fields(Fields &F) {
    F("level", Level);
    F("pass", Pass);
    F("phase", Phase);
    F("run", Run);
    F("position", Position);
    F("digest", Digest);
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
