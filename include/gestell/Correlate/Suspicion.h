// What the ledger suggests trying, to prove the origin of a finding.

#ifndef GESTELL_CORRELATE_SUSPICION_H
#define GESTELL_CORRELATE_SUSPICION_H

#include "gestell/Report/Finding.h"

namespace gestell {

/// What one replay does differently. An empty one repeats the compile.
struct Trial {
  std::vector<std::string> Skip;
  std::vector<std::string> SkipMlir;
  /// Loops to unroll in full.
  std::vector<SourceLine> Unroll;
  /// Functions to inline, mangled.
  std::vector<std::string> Inline;
  /// Options of LLVM itself, as after clang's -mllvm.
  std::vector<std::string> LlvmFlags;
  std::vector<std::string> PtxasFlags;
  std::vector<SourceEdit> Edits;

  bool empty() const { return key() == Trial().key(); }
  /// Equal for two trials that make the same changes.
  std::string key() const;
  /// "without licm and machine-sink".
  std::string describe() const;
  /// Makes the changes of \p Other as well. Says whether any was new.
  bool add(const Trial &Other);
};

struct Suspect {
  /// The finding's origin, if this suspect is guilty.
  Origin Cause;
  /// What would show that. Empty where no replay can.
  Trial Test;
};

/// Something in the source that a fix could change.
struct Obstacle {
  enum class Type : uint8_t {
    RolledLoop,   ///< Where is a loop of constant length that stayed a loop.
    UnrolledLoop, ///< Where is a loop whose copies are part of the finding.
    Callee,       ///< Where is the definition of the function Name, mangled.
    Alias,        ///< Where is an access that may alias the finding's.
    Alignment,    ///< The access at Where has too little.
    Parameter,    ///< A kernel parameter was copied to local memory.
  };
  Type What = Type::RolledLoop;
  SourceLine Where;
  std::string Name;
};

struct Suspicion {
  /// Likeliest first. The first is the finding's origin until a replay says
  /// otherwise.
  std::vector<Suspect> Suspects;
  /// The origin if the replays clear every suspect.
  Origin Otherwise;
  /// The optional LLVM passes that made, changed or moved the finding's
  /// instructions, likeliest last.
  std::vector<std::string> Involved;
  std::vector<Obstacle> Obstacles;
};

} // namespace gestell

#endif
