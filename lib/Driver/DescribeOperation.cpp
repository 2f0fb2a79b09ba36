// What an instruction does, in terms that survive register allocation and
// scheduling.

#include "DescribeOperation.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

static Role roleOf(const Instruction &I) {
  if (I.neverRuns())
    return Role::Nothing;
  if (I.isMove())
    return Role::Move;
  switch (I.category()) {
  case Category::Integer:
  case Category::Predicate:
    return Role::Integer;
  case Category::Float:
  case Category::Half:
  case Category::Double:
  case Category::Convert:
  case Category::Tensor:
    return Role::Maths;
  case Category::Load:
    return I.accessesMemory() ? Role::Memory : Role::Other;
  case Category::Store:
  case Category::Atomic:
  case Category::AsyncCopy:
  case Category::Texture:
    return Role::Memory;
  case Category::Warp:
  case Category::Barrier:
    return Role::Exchange;
  case Category::Call:
    return Role::Call;
  case Category::Branch:
  case Category::Return:
  case Category::Exit:
  case Category::Trap:
  case Category::Convergence:
    return Role::Control;
  case Category::Nop:
    return Role::Nothing;
  default:
    return Role::Other;
  }
}

/// A caller passes its return address as a literal, which moves with the code.
static bool isReturnAddress(const Kernel &K, const Instruction &I,
                            uint64_t Value) {
  uint64_t After = Value / InstructionBytes;
  return Value % InstructionBytes == 0 && Value > I.Offset &&
         After <= K.Instructions.size() && K.Instructions[After - 1].isCall();
}

static std::string literalOf(const Operand &Op) {
  StringRef Sign = Op.Negated ? "-" : Op.Inverted ? "~" : "";
  switch (Op.Kind) {
  case OperandKind::Register:
    // Either sense of a predicate can serve, so its inversion tells nothing.
    if (Op.isPredicate() || Op.Base.isFixed())
      return {};
    return Sign.str() + (Op.Absolute ? "||" : "");
  case OperandKind::Address:
    return Op.Value ? text("[{0}]", Op.Value) : "";
  case OperandKind::Constant:
    return text("{0}c{1}[{2}]", Sign, +Op.Bank, Op.Value);
  case OperandKind::Integer:
  case OperandKind::Float:
  case OperandKind::Special:
    return Op.Text.str();
  case OperandKind::Other:
    return {};
  }
  llvm_unreachable("every kind of operand is handled");
}

static std::string literalsOf(const Kernel &K, const Instruction &I, Role Job) {
  // Their literals are places in the code, spill slots and scoreboard counts.
  if (Job == Role::Control || Job == Role::Call || Job == Role::Nothing ||
      I.IsSpill || I.is("LEPC") || I.category() == Category::Fence)
    return {};
  if (std::optional<uint32_t> Bits = I.movedLiteral())
    return isReturnAddress(K, I, *Bits) ? "return" : text("{0:x}", *Bits);
  if (const Operand *Moved = I.movedOperand())
    return literalOf(*Moved);
  SmallVector<std::string, 4> Literals;
  for (const Operand &Op : I.Operands)
    if (std::string Literal = literalOf(Op); !Literal.empty())
      Literals.push_back(std::move(Literal));
  // ptxas swaps operands to suit the register banks.
  llvm::sort(Literals);
  return llvm::join(Literals, " ");
}

void describeOperation(const Kernel &K, const Instruction &I,
                       InstructionReport &R) {
  R.Job = roleOf(I);
  R.Literals = literalsOf(K, I, R.Job);
}

} // namespace gestell
