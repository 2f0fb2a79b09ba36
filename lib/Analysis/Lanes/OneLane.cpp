// Runs integer instructions for one thread whose registers are all known.

#include "gestell/Analysis/OneLane.h"
#include "Arithmetic.h"

using namespace gestell;
using namespace gestell::lanes;

uint32_t OneLane::get(Reg R) const {
  return R.isVariable() ? Registers.lookup(R.id()) : uint32_t(R.isPredicate());
}

void OneLane::set(Reg R, uint32_t Bits) {
  if (R.isVariable())
    Registers[R.id()] = Bits;
}

bool OneLane::takes(const Instruction &Branch) const {
  return guardHolds(Branch) &&
         llvm::all_of(Branch.sources(), [&](const Operand &Op) {
           return !Op.isPredicate() || (get(Op.Base) != 0) != Op.Inverted;
         });
}

bool OneLane::run(const Instruction &I) {
  constexpr unsigned Word = 32;
  ResultBits Result;
  if (std::optional<uint32_t> Literal = I.movedLiteral()) {
    Result.Value = *Literal;
  } else {
    Operation Decoded(I);
    if (!Decoded.isModelled())
      return false;
    SourceBits In = {};
    for (auto [Bits, Op] : llvm::zip(In, I.sources()))
      if (Op.isRegister())
        Bits = get(Op.Base) |
               (Op.Width > 1 ? uint64_t(get(Op.Base.next())) << Word : 0);
      else if (Op.Kind == OperandKind::Integer)
        Bits = uint32_t(Op.Value);
      else
        return false;
    Result = Decoded.compute(In);
  }
  if (!guardHolds(I))
    return true;
  unsigned Flag = 0;
  for (const Operand &Op : I.results()) {
    if (Op.isPredicate()) {
      set(Op.Base, Flag < Result.Flags.size() && Result.Flags[Flag++]);
      continue;
    }
    set(Op.Base, uint32_t(Result.Value));
    if (Op.Width > 1)
      set(Op.Base.next(), uint32_t(Result.Value >> Word));
  }
  return true;
}
