// A finding: what is wrong, where, who did it, the proof and the fix.
//
// Each struct of a report lists its JSON fields in `fields`, which serves both
// the writer and the reader. An empty optional and a SourceLine with no line
// are null; so is an empty string given to `orNull`. A field that an older
// report lacks keeps its default.

#ifndef GESTELL_REPORT_FINDING_H
#define GESTELL_REPORT_FINDING_H

#include "gestell/LLVM.h"
#include "gestell/Report/Measured.h"
#include "gestell/Report/Timing.h"
#include <map>

namespace gestell {

enum class Kind : uint8_t {
#define KIND(Id, ...) Id,
#include "gestell/Report/Kinds.def"
};
enum class Severity : uint8_t { Note, Warning };
enum class Stage : uint8_t { Unknown, Source, Mlir, Llvm, Ptxas, Frontend };
enum class Confidence : uint8_t { Inferred, Traced, Confirmed };
/// How a replay ended.
enum class Outcome : uint8_t { Ran, Unchanged, Broke, Failed, TimedOut };

// The names of each enumeration, in its order.
ArrayRef<StringRef> spellings(Kind);
ArrayRef<StringRef> spellings(Severity);
ArrayRef<StringRef> spellings(Stage);
ArrayRef<StringRef> spellings(Confidence);
ArrayRef<StringRef> spellings(Outcome);

template <typename Enum>
auto spelling(Enum Value) -> decltype(spellings(Value), StringRef()) {
  return spellings(Value)[static_cast<size_t>(Value)];
}

template <typename Enum> std::optional<Enum> fromSpelling(StringRef Name) {
  for (auto [Index, Known] : llvm::enumerate(spellings(Enum())))
    if (Known == Name)
      return static_cast<Enum>(Index);
  return std::nullopt;
}

/// One sentence on what \p K means.
StringRef meaning(Kind K);

struct SourceLine {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0; ///< From 1, in bytes; 0 if not known.

  explicit operator bool() const { return Line != 0; }

  template <typename Fields> void fields(Fields &F) {
    F("file", File);
    F("line", Line);
    F.orNull("column", Column);
  }
};

/// Who brought a finding's property in.
struct Origin {
  Stage Where = Stage::Unknown;
  std::string Pass;
  /// The passes that together brought it about, oldest first.
  std::vector<std::string> Chain;
  Confidence Sure = Confidence::Inferred;
  std::string Reason;
  /// The pass could have removed the property, and did not.
  bool Missed = false;
  /// Passes that the finding needs, though they did not cause it.
  std::vector<std::string> Enablers;
  /// Names the reason in stable words: "hoisted".
  std::string Code;
  /// The reason in its parts, the main one first.
  std::vector<std::string> Clauses;
  /// Which run of the pass it was, from 1, and in which phase; 0 if not known.
  unsigned Run = 0;
  std::string RunPhase;
  /// The function that this run changed, just before and just after it. They
  /// are captured only on request.
  std::string IRBefore;
  std::string IRAfter;

  template <typename Fields> void fields(Fields &F) {
    F("stage", Where);
    F.orNull("pass", Pass);
    F("chain", Chain);
    F("confidence", Sure);
    F("reason", Reason);
    F("missed", Missed);
    F("enablers", Enablers);
    F.orNull("code", Code);
    F("clauses", Clauses);
    F.orNull("run", Run);
    F.orNull("phase", RunPhase);
    F.orNull("ir_before", IRBefore);
    F.orNull("ir_after", IRAfter);
  }
};

/// The figures by which two compiles of a kernel are compared.
struct Figures {
  std::optional<unsigned> Registers;
  std::optional<unsigned> SpillBytes;
  std::optional<unsigned> StackBytes;
  std::optional<unsigned> OccupancyPercent;
  std::optional<unsigned> Instructions;
  /// In the loop that holds the finding, or else in the hottest.
  std::optional<unsigned> LoopInstructions;
  /// The instructions that show the finding.
  std::optional<unsigned> Flagged;

  template <typename Fields> void fields(Fields &F) {
    F("registers", Registers);
    F("spill_bytes", SpillBytes);
    F("stack_bytes", StackBytes);
    F("occupancy_percent", OccupancyPercent);
    F("instructions", Instructions);
    F("loop_instructions", LoopInstructions);
    F("flagged_instructions", Flagged);
  }
};

/// One replay of the compile with one thing changed.
struct Experiment {
  std::string Change; ///< "without licm".
  bool Removed = false;
  Outcome Ended = Outcome::Ran;
  /// This is the experiment on which the origin's confidence rests.
  bool Proof = false;
  Figures Before;
  Figures After;
  /// What it did and what it cost, as a phrase; or why it does not count.
  std::string Result;
  std::vector<Kind> NewWarnings;
  /// Stock commands that show the same, quoted for a POSIX shell.
  std::string Command;
  /// The part of Result that gives the figures.
  std::string Price;
  /// It ended in a way that need not repeat: by a signal, or at a time limit.
  bool Transient = false;
  /// Of the code that it gave, if that is among the kernel's variants.
  std::string CodeSha256;
  /// Of the code that it improves on, if that is not the kernel's own.
  std::string OverSha256;

  template <typename Fields> void fields(Fields &F) {
    F("change", Change);
    F("removed", Removed);
    F("outcome", Ended);
    F("proof", Proof);
    F("before", Before);
    F("after", After);
    F("result", Result);
    F("new_warnings", NewWarnings);
    F.orNull("command", Command);
    F.orNull("price", Price);
    F("transient", Transient);
    F.orNull("code_sha256", CodeSha256);
    F.orNull("over_sha256", OverSha256);
  }
};

/// Replaces \p Length bytes of one source line with \p Text.
struct SourceEdit {
  SourceLine At;
  unsigned Length = 0;
  std::string Text;

  template <typename Fields> void fields(Fields &F) {
    F("source", At);
    F("length", Length);
    F("text", Text);
  }
};

struct Fix {
  std::string Text;
  /// It was compiled, the finding went, and no new warning came.
  bool Verified = false;
  std::vector<SourceEdit> Edits;
  /// What it did when compiled.
  std::string Result;
  /// What the author must guarantee, or how the numerics change.
  std::string Caveat;
  /// Names the advice or the edit in stable words: "pad-rows".
  std::string Code;
  /// Of the kernel with the edits made.
  std::string CodeSha256;
  /// It was verified, but on a GPU it was slower or changed the results.
  bool Withdrawn = false;

  template <typename Fields> void fields(Fields &F) {
    F("text", Text);
    F("verified", Verified);
    F("edits", Edits);
    F.orNull("result", Result);
    F.orNull("caveat", Caveat);
    F.orNull("code", Code);
    F.orNull("code_sha256", CodeSha256);
    F("withdrawn", Withdrawn);
  }
};

struct Finding {
  Kind What = Kind::Spill;
  Severity Level = Severity::Note;
  std::string Message;
  SourceLine Source;
  /// The other lines of the copies that were folded into it.
  std::vector<SourceLine> AlsoAt;
  std::vector<uint32_t> Offsets;
  std::map<std::string, double> Metrics;
  /// Its likely cost, as a share of the kernel's time. Only for ranking.
  double Cost = 0;
  /// The innermost loop that holds it, as an index into the kernel's loops.
  std::optional<unsigned> Loop;
  Origin Cause;
  std::vector<Experiment> Experiments;
  Fix Remedy;
  std::optional<MeasuredFinding> Measured;
  /// Equal for the findings of a kernel that have one cause, which the views
  /// show as one finding; 0 for a finding that stands alone.
  unsigned SharedCause = 0;
  std::optional<FindingTiming> Timed;
  /// Whether nvcc's compile of the same source has it too, if one was made.
  std::optional<bool> InNvcc;
  /// For one that is silenced: "comment" or "settings".
  std::string SilencedBy;
  /// Only an edit of someone else's header could cure it.
  bool InLibrary = false;

  bool isWarning() const { return Level == Severity::Warning; }

  template <typename Fields> void fields(Fields &F) {
    F("kind", What);
    F("severity", Level);
    F("message", Message);
    F("source", Source);
    F("also_at", AlsoAt);
    F("offsets", Offsets);
    F("metrics", Metrics);
    F("cost", Cost);
    F("loop", Loop);
    F("origin", Cause);
    F("experiments", Experiments);
    F("fix", Remedy);
    F("profile", Measured);
    F.orNull("shared_cause", SharedCause);
    F("timing", Timed);
    F("in_nvcc", InNvcc);
    F.orNull("silenced_by", SilencedBy);
    F("in_library", InLibrary);
  }
};

} // namespace gestell

#endif
