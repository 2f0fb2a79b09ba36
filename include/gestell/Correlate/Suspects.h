// What a tracer makes of a finding: who may have caused it, why, and which
// replay would prove that.

#ifndef GESTELL_CORRELATE_SUSPECTS_H
#define GESTELL_CORRELATE_SUSPECTS_H

#include "gestell/Correlate/Variant.h"
#include "gestell/Provenance/Ledger.h"

namespace gestell {

/// A report's Origin, before it is put into words.
struct Attribution {
  Stage Where = Stage::Unknown;
  std::string Pass;
  Confidence Sure = Confidence::Inferred;
  /// The main reason first.
  std::vector<Message> Reasons;
  /// What to try, if the cause knows better than the check.
  std::vector<Message> Advice;
  /// The pass could have removed the property, and did not.
  bool Missed = false;
  /// The run of the pass; 0 if not known.
  unsigned Run = 0;
  Phase When = Phase::Input;
  /// The passes that complete or redo its work, oldest first.
  std::vector<std::string> Followers;
  std::vector<std::string> Enablers;

  bool isFor(const Wording &Reason) const {
    return !Reasons.empty() && Reasons.front().is(Reason);
  }
};

/// What a replay must show to prove a suspect guilty.
enum class Effect : uint8_t {
  Removes,   ///< The finding is gone.
  RunsLess,  ///< It is back under its condition, or out of its loop.
  WaitsLess, ///< Its load starts well before its use.
};

struct Suspect {
  /// The finding's origin, if this suspect is guilty.
  Attribution Cause;
  /// What would show that. Empty where no replay can.
  Variant Test;
  Effect Proves = Effect::Removes;
  /// It is suspected for making an instruction. The ledger only infers what
  /// that was made from, so it may have been a mere rewrite.
  bool MayHaveRewritten = false;

  /// The same, with a further reason, if \p Reason is one.
  Suspect also(Message Reason) const;
  Suspect advising(Message Advice) const;
  Suspect inferred() const;
};

/// Something in the source that a fix could change.
struct Obstacle {
  enum class Type : uint8_t {
    RolledLoop,    ///< Where is a loop of constant length that stayed a loop.
    UnrolledLoop,  ///< Where is a loop whose copies are part of the finding.
    Callee,        ///< Where is the definition of the function Name, mangled.
    Alias,         ///< Where is an access that may alias the finding's.
    Alignment,     ///< The access at Where has too little.
    Parameter,     ///< A kernel parameter was copied to local memory.
    StructCopy,    ///< The compiler took the copy of a whole struct apart.
    RegisterLimit, ///< Where is a setmaxnreg, which launch bounds do not lift.
  };
  Type What = Type::RolledLoop;
  SourceLine Where;
  std::string Name;
};

struct TraceResult {
  TraceResult() = default;
  TraceResult(Suspect Only) { Suspects.push_back(std::move(Only)); }

  /// Likeliest first. The first is the finding's origin until a replay says
  /// otherwise.
  std::vector<Suspect> Suspects;
  /// The origin if the replays clear every suspect.
  Attribution Otherwise;
  /// The optional LLVM passes that changed what the finding's instructions or
  /// their operands compute, or where they do. One for each run, the likeliest
  /// first.
  std::vector<Suspect> Authors;
  /// The optional LLVM passes that only copied those instructions.
  std::vector<std::string> Copiers;
  std::vector<Obstacle> Obstacles;

  /// Gives every suspect a further reason.
  TraceResult also(const Message &Reason) &&;
};

} // namespace gestell

#endif
