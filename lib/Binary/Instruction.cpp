// The questions that analyses and checks ask of an instruction.

#include "Opcodes.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringSwitch.h"

using namespace gestell;

std::string Reg::name() const {
  static constexpr const char *Prefixes[] = {"", "R", "UR", "P", "UP"};
  std::string Name = Prefixes[static_cast<unsigned>(File)];
  if (isFixed())
    return Name + (isPredicate() ? "T" : "Z");
  return *this ? Name + std::to_string(Number) : Name;
}

bool Operand::isZero() const {
  if (isRegister())
    return Base.isFixed() && !Base.isPredicate() && !Inverted;
  return (Kind == OperandKind::Integer && Value == 0) ||
         (Kind == OperandKind::Float && Real == 0);
}

StringRef gestell::spaceName(Space S) {
  static constexpr const char *Names[] = {"none",    "global",  "shared",
                                          "local",   "generic", "constant",
                                          "texture", "tensor"};
  return Names[static_cast<unsigned>(S)];
}

StringRef gestell::pipeName(Pipe P) {
  static constexpr const char *Names[] = {
      "none",   "alu", "fma",     "half",    "fp64",   "xu",
      "tensor", "lsu", "texture", "uniform", "control"};
  return Names[static_cast<unsigned>(P)];
}

bool Instruction::has(StringRef Modifier) const {
  StringRef Rest = Mnemonic.substr(Opcode.size() + 1);
  while (!Rest.empty()) {
    auto [First, Others] = Rest.split('.');
    if (First == Modifier)
      return true;
    Rest = Others;
  }
  return false;
}

SmallVector<StringRef, 4> Instruction::modifiers() const {
  SmallVector<StringRef, 4> Parts;
  Mnemonic.substr(Opcode.size()).split(Parts, '.', -1, /*KeepEmpty=*/false);
  return Parts;
}

Category Instruction::category() const {
  if (!Info)
    return Category::Unknown;
  // A CALL with a target and no callee is a jump within one function.
  if (Info->Kind == Category::Call && !Targets.empty() && Callee.empty())
    return Category::Branch;
  return Info->Kind;
}

Pipe Instruction::pipe() const { return Info ? Info->Unit : Pipe::None; }

Space Instruction::space() const { return Info ? Info->Where : Space::None; }

/// The bytes that a modifier names, or 0.
static unsigned bytesOf(StringRef Modifier) {
  return llvm::StringSwitch<unsigned>(Modifier)
      .Cases({"U8", "S8"}, 1)
      .Cases({"U16", "S16"}, 2)
      .Cases({"64", "U64", "S64", "F64", "F32x2", "F16x4", "BF16x4"}, 8)
      .Cases({"128", "F32x4", "F16x8", "BF16x8"}, 16)
      .Case("256", 32)
      .Default(0);
}

unsigned Instruction::accessBytes() const {
  if (!Info || Info->Widths != WidthRule::Access)
    return 0;
  if (isAny({"LDSM", "STSM"}))
    return 16;
  if (space() == Space::Tensor) {
    unsigned Words = has("16dp256bit") ? 4 : has("16dp128bit") ? 2 : 1;
    for (StringRef Modifier : modifiers())
      if (uint8_t Repeat = 0;
          Modifier.consume_front("x") && !Modifier.getAsInteger(10, Repeat))
        Words *= Repeat;
    return 4 * Words;
  }
  for (StringRef Modifier : modifiers())
    if (unsigned Bytes = bytesOf(Modifier))
      return Bytes;
  return 4;
}

bool Instruction::accessesMemory() const {
  return (isLoad() || isStore() || isAtomic() || isAsyncCopy()) &&
         space() != Space::Constant;
}

const Operand &Instruction::operand(size_t Position) const {
  static const Operand Blank;
  return Position < Operands.size() ? Operands[Position] : Blank;
}

const Operand *Instruction::movedOperand() const {
  if (Operands.size() < 2)
    return nullptr;
  if (category() == Category::Move)
    return &Operands[1];
  // Both multiply zero by zero, so that a move can use the FMA pipe.
  if (Operands.size() < 4 || !Operands[1].isZero() || !Operands[2].isZero())
    return nullptr;
  const Operand &Addend = Operands[3];
  if (is("HFMA2"))
    return Addend.isImmediate() ? &Addend : nullptr;
  bool Copies = is("IMAD") && Operands.size() == 4 && !has("HI") &&
                !Addend.Negated && !Addend.Inverted;
  return Copies ? &Addend : nullptr;
}

static uint32_t halfBits(double Value) {
  llvm::APFloat Half(Value);
  bool Inexact = false;
  Half.convert(llvm::APFloat::IEEEhalf(), llvm::APFloat::rmNearestTiesToEven,
               &Inexact);
  return Half.bitcastToAPInt().getZExtValue();
}

std::optional<uint32_t> Instruction::movedLiteral() const {
  const Operand *Moved = movedOperand();
  if (!Moved)
    return std::nullopt;
  if (is("HFMA2")) {
    if (Operands.size() != 5 || has("BF16_V2"))
      return std::nullopt;
    return halfBits(Operands[3].Real) << 16 | halfBits(Operands[4].Real);
  }
  if (Moved->Kind == OperandKind::Integer || Moved->isZero())
    return static_cast<uint32_t>(Moved->Value);
  return std::nullopt;
}

bool Instruction::isConditional() const {
  if (isPredicated() || neverRuns())
    return true;
  if (isBranch() && (has("DIV") || has("CONV")))
    return true;
  return llvm::any_of(sources(), [](const Operand &Op) {
    return Op.isPredicate() && (Op.Base.isVariable() || Op.Inverted);
  });
}

ArrayRef<Operand> Instruction::results() const {
  return ArrayRef(Operands).take_while(
      [](const Operand &Op) { return Op.IsDef; });
}

ArrayRef<Operand> Instruction::sources() const {
  return ArrayRef(Operands).drop_front(results().size());
}

const Operand *Instruction::address() const {
  for (const Operand &Op : llvm::reverse(Operands))
    if (Op.isAddress() || (Op.isConstant() && space() == Space::Constant))
      return &Op;
  return nullptr;
}

const Operand *Instruction::data() const {
  if (!isLoad() && !isStore() && !isAtomic())
    return nullptr;
  for (const Operand &Op : isLoad() ? results() : sources())
    if (Op.isRegister() && !Op.isPredicate())
      return &Op;
  return nullptr;
}

const Frame *Instruction::source() const {
  for (const Frame &F : frames())
    if (!F.InToolchain && F.Line)
      return &F;
  return nullptr;
}
