// The 32 lanes of a register, and the registers of a warp on one path.

#ifndef GESTELL_LIB_ANALYSIS_LANES_VALUES_H
#define GESTELL_LIB_ANALYSIS_LANES_VALUES_H

#include "World.h"
#include "llvm/Support/Allocator.h"

namespace gestell::lanes {

/// Never changed once made, so that paths can share it. A predicate is 0 or 1.
/// Lanes that are off get the value that they would have had.
struct LaneValue {
  std::array<uint32_t, WarpLanes> Lanes = {};
  /// The other lanes depend on data of their own.
  LaneMask Known = 0;
  /// All 32 lanes are known and equal.
  bool Same = false;
  Terms From = 0;
  /// After a guarded write: an instruction with that guard reads IfGuard.
  const LaneValue *Guard = nullptr;
  bool GuardInverted = false;
  const LaneValue *IfGuard = nullptr;

  Uniformity uniformity(LaneMask Active) const;
  /// The known lanes that are not zero.
  LaneMask nonZero() const;
};

/// How far a path is from the one that the world's samples take. A branch that
/// they decide is also followed the other way, so that all code is seen.
using Doubt = unsigned;
constexpr Doubt TakenPath = 0;
/// Added for a uniform condition: other arguments would go this way.
constexpr Doubt OtherArguments = 1;
/// Added for a bound on a thread's index: other threads may go this way.
constexpr Doubt OtherThreads = 256;

/// The lanes that have come to one place, and their registers.
struct WarpState {
  static constexpr unsigned Predicates = 8;
  static constexpr unsigned Slots = 2 * 256 + 2 * Predicates;

  std::array<const LaneValue *, Slots> Registers;
  LaneMask Active = 0;
  Doubt Doubted = TakenPath;

  static unsigned slotOf(Reg R);
};

/// Owns the values of one run.
class ValuePool {
public:
  ValuePool();

  const LaneValue *unknown() const { return Unknown; }
  const LaneValue *distinctUnknown() { return new (Arena) LaneValue(); }
  const LaneValue *uniform(Sample S);
  /// Works out Same.
  const LaneValue *make(const LaneValue &Value);
  /// \p A in the lanes \p OnlyA and \p B in the others. A lane of \p Either may
  /// have one or the other, and so is known only if they agree.
  static LaneValue blend(const LaneValue &A, const LaneValue &B, LaneMask OnlyA,
                         LaneMask Either);
  /// Where two paths meet, the less doubted wins, and equals share the lanes.
  void join(WarpState &Into, const WarpState &Other);

private:
  llvm::BumpPtrAllocator Arena;
  const LaneValue *Unknown;
  DenseMap<std::pair<uint64_t, Terms>, const LaneValue *> Uniforms;
};

} // namespace gestell::lanes

#endif
