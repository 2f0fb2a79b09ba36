// The gestell-expect comments of a file, and whether a report meets them.

#ifndef GESTELL_COMPARE_EXPECTATIONS_H
#define GESTELL_COMPARE_EXPECTATIONS_H

#include "gestell/Report/Report.h"

namespace gestell {

enum class Relation : uint8_t {
  Equal,
  NotEqual,
  Less,
  AtMost,
  Greater,
  AtLeast
};
ArrayRef<StringRef> spellings(Relation);

struct Expectation {
  enum class Claim : uint8_t {
    Absent,  ///< no warnings, no spill
    Present, ///< unfused-fma from licm
    Metric,  ///< registers <= 128
    Count,   ///< count(LDG) == 2
  };

  SourceLine At;
  std::string Text;   ///< As written, after the colon.
  std::string Kernel; ///< Empty for every kernel of the file.
  Claim Says = Claim::Absent;
  std::optional<Kind> What;
  std::optional<Severity> Level;
  std::string Culprit; ///< A pass or a stage.
  std::string Subject; ///< A metric, or an opcode; empty counts every one.
  Relation Is = Relation::Equal;
  uint64_t Value = 0;
  /// "at line N" and "in loop at line N". They have a file only if it was
  /// given.
  SourceLine Line;
  SourceLine Loop;
  std::string Arch; ///< "on sm_90".
};

/// What an expectation starts with, unless other prefixes are given.
constexpr llvm::StringLiteral DefaultPrefix = "gestell-expect";

/// Reads the expectations in \p Text, the contents of the file \p Path. One
/// that cannot be parsed is an error.
Expected<std::vector<Expectation>>
parseExpectations(StringRef Text, StringRef Path,
                  StringRef Prefix = DefaultPrefix);

struct UnmetExpectation {
  Expectation Wanted;
  /// Null if the kernel does not exist.
  const KernelReport *Kernel = nullptr;
  /// What was found instead, as a phrase.
  std::string Found;
  /// The findings that break the expectation, or explain why it broke.
  std::vector<const Finding *> Culprits;
};

/// It points into the report that was verified.
struct Verification {
  unsigned Checked = 0;
  std::vector<UnmetExpectation> Unmet;
  /// A file with no expectations fails.
  std::vector<std::string> FilesWithNone;

  bool passed() const { return Unmet.empty() && FilesWithNone.empty(); }
};

/// Checks the kernels of each of \p R's inputs against that input's comments.
/// The text comes from the report's sources, or else from the disk. It is an
/// error if a prefix is unused, or if an expectation could never fail.
Expected<Verification> verifyExpectations(const Report &R,
                                          ArrayRef<std::string> Prefixes = {});

} // namespace gestell

#endif
