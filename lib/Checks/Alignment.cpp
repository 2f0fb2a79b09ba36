// Counts the low zero bits of an address, back through its definitions.

#include "Alignment.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

namespace gestell {

namespace {

class ZeroCounter {
public:
  explicit ZeroCounter(const KernelFacts &Facts)
      : Facts(Facts), Values(Facts.defUse()) {}

  /// \p MayPoint: it is added to the address as it is, so if it is a parameter
  /// or a loaded pair of words, it is the pointer.
  unsigned ofRegister(unsigned Inst, Reg R, bool MayPoint);
  static unsigned ofLiteral(int64_t Value) {
    return llvm::countr_zero(uint64_t(Value) | WidestAccess);
  }

private:
  unsigned ofOperand(unsigned Inst, const Operand &Op, bool MayPoint);
  unsigned ofValue(unsigned Value, bool MayPoint);
  unsigned ofResult(const Instruction &I, bool MayPoint);
  bool isPointer(const Operand &Constant) const;

  static constexpr unsigned Enough = 4;
  const KernelFacts &Facts;
  const DefUse &Values;
  DenseMap<std::pair<unsigned, unsigned>, unsigned> Known;
};

bool ZeroCounter::isPointer(const Operand &Constant) const {
  unsigned Index = Facts.kernel().parameterAt(Constant.Value);
  return Constant.Bank != 0 ||
         (Index != NoIndex && Facts.kernel().Parameters[Index].Size >= 8);
}

unsigned ZeroCounter::ofRegister(unsigned Inst, Reg R, bool MayPoint) {
  return R.isVariable() ? ofValue(Values.valueRead(Inst, R), MayPoint) : Enough;
}

unsigned ZeroCounter::ofOperand(unsigned Inst, const Operand &Op,
                                bool MayPoint) {
  if (Op.Inverted)
    return 0;
  if (Op.Kind == OperandKind::Integer)
    return ofLiteral(Op.Value);
  if (Op.isConstant())
    return MayPoint && isPointer(Op) ? Enough : 0;
  return Op.isRegister() ? ofRegister(Inst, Op.Base, MayPoint) : 0;
}

unsigned ZeroCounter::ofValue(unsigned Value, bool MayPoint) {
  constexpr size_t MostValues = 64;
  if (Value == NoIndex)
    return 0;
  // A value that is met again on the way round a loop adds nothing new.
  auto [Entry, IsNew] = Known.try_emplace({Value, MayPoint}, Enough);
  if (!IsNew)
    return Entry->second;
  const RegValue &V = Values.value(Value);
  unsigned Zeros = 0;
  if (Known.size() <= MostValues && V.Kind != ValueKind::Entry) {
    Zeros =
        V.Kind == ValueKind::Def
            ? std::min(ofResult(Facts.instruction(V.Inst), MayPoint), Enough)
            : Enough;
    if (V.Previous != NoIndex)
      Zeros = std::min(Zeros, ofValue(V.Previous, MayPoint));
    for (unsigned Input : V.Inputs)
      Zeros = std::min(Zeros, ofValue(Input, MayPoint));
  }
  return Known[{Value, MayPoint}] = Zeros;
}

unsigned ZeroCounter::ofResult(const Instruction &I, bool MayPoint) {
  ArrayRef<Operand> In = I.sources();
  auto Addend = [&](size_t At) {
    return ofOperand(I.index(), In[At], MayPoint);
  };
  auto Factor = [&](size_t At) { return ofOperand(I.index(), In[At], false); };
  auto Shifted = [&](size_t By) {
    return Factor(0) +
           (In[By].isImmediate() ? unsigned(In[By].Value % 32 & 31) : 0);
  };
  if (std::optional<uint32_t> Literal = I.movedLiteral())
    return ofLiteral(*Literal);
  if (const Operand *Moved = I.movedOperand())
    return ofOperand(I.index(), *Moved, MayPoint);
  if (I.isLoad() && I.space() == Space::Constant && !In.empty())
    return Addend(0);
  if (I.isLoad())
    return MayPoint && I.accessBytes() >= 8 ? Enough : 0;
  if (In.size() < 2 || I.has("HI") || I.has("X"))
    return 0;
  if (I.isAny({"IADD3", "UIADD3", "IADD", "VIADD"}))
    return std::min({Addend(0), Addend(1), Addend(In.size() - 1)});
  if (In.size() < 3)
    return 0;
  if (I.isAny({"IMAD", "UIMAD"}))
    return std::min(I.has("IADD") ? Addend(0) : Factor(0) + Factor(1),
                    Addend(2));
  if (I.isAny({"LEA", "ULEA"}))
    return std::min(Shifted(2), Addend(1));
  if (I.isAny({"SHF", "USHF"}) && I.has("L"))
    return Shifted(1);
  if (I.isAny({"SEL", "USEL"}))
    return std::min(Addend(0), Addend(1));
  if (!I.isAny({"LOP3", "ULOP3"}) || In.size() < 4)
    return 0;
  // A bit is zero if the table says so for every input that can occur there.
  constexpr std::array<unsigned, 3> RowsWithOne = {0xf0, 0xcc, 0xaa};
  for (unsigned Bit = 0; Bit != Enough; ++Bit) {
    auto Rows = unsigned(In[3].Value);
    for (auto [At, WithOne] : llvm::enumerate(RowsWithOne))
      if (Factor(At) > Bit)
        Rows &= ~WithOne;
    if (Rows)
      return Bit;
  }
  return Enough;
}

} // namespace

unsigned provenAlignment(const KernelFacts &Facts, unsigned Index) {
  const Instruction &I = Facts.instruction(Index);
  const Operand &Address = *I.address();
  bool MayPoint = I.space() != Space::Shared;
  ZeroCounter Zeros(Facts);
  return 1U << std::min({llvm::Log2_32(WidestAccess),
                         Zeros.ofRegister(Index, Address.Base, MayPoint) +
                             ZeroCounter::ofLiteral(Address.Scale),
                         Zeros.ofRegister(Index, Address.Index, MayPoint)});
}

} // namespace gestell
