// How lane values are made, compared and merged.

#include "Values.h"
#include "llvm/ADT/bit.h"

using namespace gestell;
using namespace gestell::lanes;

Uniformity LaneValue::uniformity(LaneMask Active) const {
  if (Same || llvm::popcount(Active) <= 1)
    return Uniformity::Uniform;
  LaneMask Seen = Active & Known;
  for (LaneMask Rest = Seen; Rest; Rest &= Rest - 1)
    if (Lanes[llvm::countr_zero(Rest)] != Lanes[llvm::countr_zero(Seen)])
      return Uniformity::Divergent;
  return Seen == Active ? Uniformity::Uniform : Uniformity::Unknown;
}

LaneMask LaneValue::nonZero() const {
  if (Same)
    return Lanes[0] ? AllLanes : 0;
  LaneMask Mask = 0;
  for (unsigned Lane = 0; Known && Lane != WarpLanes; ++Lane)
    Mask |= LaneMask(Lanes[Lane] != 0) << Lane;
  return Mask & Known;
}

unsigned WarpState::slotOf(Reg R) {
  unsigned Second = R.isUniform() ? 1 : 0;
  if (R.isPredicate())
    return 2 * 256 + Second * Predicates + R.Number % Predicates;
  return Second * 256 + R.Number;
}

ValuePool::ValuePool() : Unknown(new (Arena) LaneValue()) {}

const LaneValue *ValuePool::uniform(Sample S) {
  const LaneValue *&Made = Uniforms[{S.Value, S.From}];
  if (!Made) {
    LaneValue Value{{}, AllLanes, true, S.From};
    Value.Lanes.fill(S.Value);
    Made = new (Arena) LaneValue(Value);
  }
  return Made;
}

const LaneValue *ValuePool::make(const LaneValue &Value) {
  if (!Value.Known && !Value.IfGuard)
    return Unknown;
  auto *Made = new (Arena) LaneValue(Value);
  Made->Same = Value.Known == AllLanes && llvm::all_equal(Value.Lanes);
  return Made;
}

LaneValue ValuePool::blend(const LaneValue &A, const LaneValue &B,
                           LaneMask OnlyA, LaneMask Either) {
  LaneValue Mixed;
  Mixed.From = A.From | B.From;
  Mixed.Known = (A.Known & OnlyA) | (B.Known & ~OnlyA);
  Mixed.Known &= ~Either | (A.Known & B.Known);
  for (unsigned Lane = 0; Mixed.Known && Lane != WarpLanes; ++Lane) {
    Mixed.Lanes[Lane] = (OnlyA >> Lane & 1 ? A : B).Lanes[Lane];
    if (Either >> Lane & 1 && A.Lanes[Lane] != B.Lanes[Lane])
      Mixed.Known &= ~(LaneMask(1) << Lane);
  }
  return Mixed;
}

void ValuePool::join(WarpState &Into, const WarpState &Other) {
  if (Into.Doubted != Other.Doubted) {
    if (Other.Doubted < Into.Doubted)
      Into = Other;
    return;
  }
  // On the taken path, only data sends a lane both ways. Off it, two uniform
  // choices can, and then either uniform value is a fair sample.
  LaneMask Both = Into.Active & Other.Active;
  bool EitherServes = Into.Doubted != TakenPath && Into.Active == Other.Active;
  for (unsigned Slot = 0; Slot != WarpState::Slots; ++Slot) {
    const LaneValue *&Own = Into.Registers[Slot];
    const LaneValue *Theirs = Other.Registers[Slot];
    if (Own != Theirs && !(EitherServes && Own->Same && Theirs->Same))
      Own = make(blend(*Own, *Theirs, Into.Active, Both));
  }
  Into.Active |= Other.Active;
}
