// What the checks see in a kernel, before anyone asks who did it.

#ifndef GESTELL_CHECKS_CHECK_H
#define GESTELL_CHECKS_CHECK_H

#include "gestell/Cost/Estimate.h"
#include "gestell/Wording/Message.h"

namespace gestell {

/// The share of a kernel's time that a cure must gain for its finding to be a
/// warning. Less is lost among the differences between two runs.
constexpr double WorthAWarning = 0.05;

/// What the code alone says for a finding. On a known launch, any but a
/// doubtful one is a warning exactly if its cure gains enough. They differ in
/// what it takes while the launch is assumed.
enum class Evidence : uint8_t {
  Doubtful, ///< It may be meant, or have no cure: always a note.
  Sound,    ///< It needs a large gain on the assumed launch.
  Strong,   ///< It fills the hot code, so a gain on any likely launch will do.
  Customary ///< It is cheap to cure and never meant: a warning whatever the
            ///< gain.
};

/// The forms of a kind that have different causes or different cures.
enum class Subkind : uint8_t {
  Plain,
  // local-memory
  CallFrame,
  // slow-div
  IntegerDivision,
  FloatDivision,
  // fp64
  DeliberateDouble,
  // byte-copy
  ByteFill,
  // tensor
  TensorSelected,
  ScalarFed,
  Serialised,
  SlowerUnit,
  // stall
  DependentLoads,
  LoadsBehindStores,
  LoneLoad,
  FewWarps,
  NeedlessBarrier,
  // divergence
  DuplicatedCode,
  // stall
  FewInFlight,
  LoadsBehindBranches,
  // expansion
  EmulatedIntrinsic,
  ExactRoot,
  RegisterArray,
  // missed-idiom
  CountsOnes,
  FindsHighestBit,
  FindsLowestBit,
  // conversion
  RoundTrip,
  SmallIntegers,
  ConvertedCounter,
  // reconvergence
  VaryingMask,
};

struct Observation {
  /// With its message, place, severity and cost.
  Finding Found;
  Subkind Form = Subkind::Plain;
  /// The instructions that show it, as indices into the kernel's, most telling
  /// first. A group is one occurrence:
  ///   narrow-access  accesses that could be one, by rising address
  ///   unfused-fma    the addition, then the multiplication
  ///   spill          one group: the reloads and the stores
  ///   register-pressure  one group: the instruction at the peak
  ///   stall          the loads of a chain in order, or the barrier
  ///   divergence     the branch, then the instructions of its sides
  ///   aliasing       the accesses that repeat; then any loads that wait
  ///   strong-atomic  the atomic, then its fences
  ///   any other      one group for each operation of the source
  std::vector<SmallVector<unsigned, 4>> Groups;
  Evidence Grounds = Evidence::Doubtful;
  /// What curing it would change.
  WhatIf Cure;
  /// What to try, as far as the SASS tells; the cause may know better.
  std::vector<Message> Advice;
  /// Only a compile with its cure can show that it matters. Once one is made,
  /// it is a warning if that compile is faster by estimate, and else a note.
  bool NeedsTrial = false;
  /// For a query, the index of the question that it answers.
  unsigned Question = 0;
};

/// Some instructions that the user asked about, in terms that hold in a replay.
struct Question {
  /// With as many modifiers as must match.
  std::string Opcode;
  /// If one instruction was asked about: its source line, and its index in the
  /// kernel's own code.
  SourceLine Place;
  unsigned Instruction = NoIndex;
  /// A replay is rid of them if it has no match, or runs its matches less often
  /// than this.
  double LeastRuns = 0;
};

/// \p Asked is an offset, as in "0x1a0", or an opcode. Nothing if the kernel
/// has no such instruction.
std::optional<Question> findQuestion(const KernelFacts &Facts, StringRef Asked);

/// The query on the instructions of \p Asked, in the kernel or in a replay of
/// it; nothing if they are gone.
std::optional<Observation>
observeQuestion(const KernelFacts &Facts, const Question &Asked, bool InReplay);

/// The finding that \p Faster, another compile of the kernel on the same
/// launch, shows: a note on the instructions where \p Facts loses the time.
Observation observeLoss(const KernelFacts &Facts, const KernelFacts &Faster);

/// How the two differ at \p Loss, if that is evident.
Message describeLoss(const KernelFacts &Facts, const KernelFacts &Faster,
                     const Finding &Loss);

/// Runs every check, folds the copies of one cause, and ranks what is left.
std::vector<Observation> runChecks(const KernelFacts &Facts);

} // namespace gestell

#endif
