// Which registers an instruction reads and writes. SASS prints only the first
// register of a wide operand, so widths follow from opcode and modifiers.

#include "Opcodes.h"
#include "gestell/Binary/Sass.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/bit.h"

using namespace gestell;

static constexpr OpcodeInfo Table[] = {
#define OPCODE(Name, Kind, Unit, Where, Results, Widths)                       \
  {Name,         Category::Kind,      Pipe::Unit,                              \
   Space::Where, ResultRule::Results, WidthRule::Widths},
#include "Opcodes.def"
};

const OpcodeInfo *gestell::findOpcode(StringRef Name) {
  static const llvm::StringMap<const OpcodeInfo *> ByName = [] {
    llvm::StringMap<const OpcodeInfo *> Map;
    for (const OpcodeInfo &Info : Table)
      Map[Info.Name] = &Info;
    return Map;
  }();
  return ByName.lookup(Name);
}

std::vector<StringRef> gestell::knownOpcodes() {
  std::vector<StringRef> Names;
  for (const OpcodeInfo &Info : Table)
    Names.push_back(Info.Name);
  return Names;
}

static size_t countResults(const Instruction &I) {
  ArrayRef<Operand> Ops = I.Operands;
  auto SkipPredicates = [&](size_t From, size_t Most) {
    size_t End = std::min(Ops.size(), From + Most);
    while (From < End && Ops[From].isPredicate() && !Ops[From].Inverted)
      ++From;
    return From;
  };
  switch (I.Info->Results) {
  case ResultRule::None:
    return 0;
  case ResultRule::First:
    return 1;
  case ResultRule::Value:
    return SkipPredicates(SkipPredicates(0, 2) + 1, 2);
  case ResultRule::Test:
    return SkipPredicates(0, 2);
  case ResultRule::Access:
    return Ops.take_while([](const Operand &Op) { return Op.isRegister(); })
        .size();
  case ResultRule::AllButLast:
    return Ops.empty() ? 0 : Ops.size() - 1;
  case ResultRule::Texel:
    return SkipPredicates(0, 1) + 2;
  }
  llvm_unreachable("covered switch");
}

namespace {

/// Sets the widths of one instruction's operands.
class WidthSetter {
public:
  explicit WidthSetter(Instruction &I) : I(I) {
    for (Operand &Op : I.Operands)
      if (!Op.isPredicate() && !Op.isAddress())
        Values.push_back(&Op);
  }
  void run();

private:
  /// Widens the operand at \p Position, counting no predicate and no address.
  void set(size_t Position, unsigned Width) {
    if (Position < Values.size())
      Values[Position]->Width = std::clamp(Width, 1U, 255U);
  }
  void setAll(unsigned Width) {
    for (size_t Position = 0; Position != Values.size(); ++Position)
      set(Position, Width);
  }
  bool hasWideInteger() const { return I.has("S64") || I.has("U64"); }
  void setFloatToFloat();
  void setAddresses();
  void setAccess();
  void setMatrix();
  void setWarpgroupMatrix();
  void setTexel();
  void setOddWidths();

  Instruction &I;
  SmallVector<Operand *, 6> Values;
};

struct MatrixShape {
  unsigned M = 0, N = 0, K = 0;
};

} // namespace

void WidthSetter::setFloatToFloat() {
  SmallVector<bool, 2> IsDouble;
  for (StringRef Type : I.modifiers())
    if (Type == "F16" || Type == "BF16" || Type == "F32" || Type == "F64")
      IsDouble.push_back(Type == "F64");
  if (IsDouble.empty())
    return;
  set(0, IsDouble.front() ? 2 : 1);
  set(1, IsDouble.back() ? 2 : 1);
}

void WidthSetter::setAddresses() {
  // Under .E the last address is 64 bits. Beside a uniform base, only a
  // register that is printed with .64 is a pair.
  Operand *Last = nullptr;
  for (Operand &Op : I.Operands)
    if (Op.isAddress())
      Last = &Op;
  if (!Last || !I.has("E"))
    return;
  if (Last->Index)
    Last->IndexWidth = 2;
  else if (Last->Suffix != "U32")
    Last->Width = 2;
}

void WidthSetter::setAccess() {
  setAddresses();
  unsigned Width = llvm::divideCeil(I.accessBytes(), 4);
  if (I.isAny({"LDSM", "STSM"}))
    Width = (I.has("4") ? 4 : I.has("2") ? 2 : 1) * (I.has("MT1616") ? 2 : 1);
  // A 256-bit access names its two halves.
  if (Width == 8 && I.space() != Space::Tensor)
    Width = 4;
  setAll(Width);
}

/// "16816" is 16 x 8 x 16; "64x128x16" spells it out.
static MatrixShape matrixShape(const Instruction &I) {
  for (StringRef Name : I.modifiers()) {
    if (Name.empty() || !llvm::isDigit(Name.front()))
      continue;
    MatrixShape Shape;
    if (Name.contains('x')) {
      Name.consumeInteger(10, Shape.M);
      Name.consume_front("x");
      Name.consumeInteger(10, Shape.N);
      Name.consume_front("x");
    } else {
      Shape.M = Name.consume_front("16") ? 16 : 8;
      Name = Name.substr(Shape.M == 16 ? 1 : 2);
      Shape.N = 8;
    }
    Name.consumeInteger(10, Shape.K);
    return Shape;
  }
  return {};
}

uint64_t Instruction::matrixProducts() const {
  MatrixShape Shape = isTensor() ? matrixShape(*this) : MatrixShape();
  // The four warps of a warpgroup share its rows.
  unsigned Rows = Opcode.ends_with("GMMA") ? Shape.M / 4 : Shape.M;
  return uint64_t(Rows) * Shape.N * Shape.K;
}

static unsigned elementBits(const Instruction &I) {
  switch (I.Opcode.front()) {
  case 'B':
    return 1;
  case 'D':
    return 64;
  case 'H':
    return I.has("TF32") ? 32 : 16;
  case 'O':
    return 4;
  default:
    return I.has("S4") || I.has("U4") ? 4 : 8;
  }
}

static unsigned accumulatorBits(const Instruction &I) {
  if (I.is("DMMA"))
    return 64;
  return I.has("F16") && !I.has("F32") ? 16 : 32;
}

void WidthSetter::setMatrix() {
  constexpr unsigned WarpRegisterBits = 32 * 32;
  MatrixShape Shape = matrixShape(I);
  unsigned Sum = Shape.M * Shape.N * accumulatorBits(I) / WarpRegisterBits;
  unsigned Left = Shape.M * Shape.K * elementBits(I) / WarpRegisterBits;
  set(0, Sum);
  set(1, I.has("SP") ? Left / 2 : Left);
  set(2, Shape.N * Shape.K * elementBits(I) / WarpRegisterBits);
  set(3, Sum);
}

void WidthSetter::setWarpgroupMatrix() {
  constexpr unsigned GroupRegisterBits = 128 * 32;
  MatrixShape Shape = matrixShape(I);
  unsigned Sum = Shape.M * Shape.N * accumulatorBits(I) / GroupRegisterBits;
  bool LeftInRegisters = I.Operands.size() > 1 && I.Operands[1].isRegister();
  set(0, Sum);
  set(1, LeftInRegisters ? 4 : Sum);
  if (LeftInRegisters)
    set(2, Sum);
}

void WidthSetter::setTexel() {
  // The last literal masks the components, unless all four are fetched. The
  // second result takes the first two of them.
  const Operand &Last = *Values.back();
  unsigned Components = Last.Kind == OperandKind::Integer
                            ? llvm::popcount(uint64_t(Last.Value) & 15)
                            : 4;
  if (I.has("F16"))
    Components = llvm::divideCeil(Components, 2);
  set(0, Components > 3 ? 2 : 1);
  set(1, std::min(Components, 2U));
}

void WidthSetter::setOddWidths() {
  setAddresses();
  if (I.isAny({"CS2R", "CS2UR", "LEPC", "ULEPC"})) {
    set(0, I.has("32") ? 1 : 2);
  } else if (I.is("MATCH")) {
    set(1, I.has("U64") ? 2 : 1);
  } else if (I.is("UCLEA")) {
    set(0, 2);
    set(1, 2);
  } else if (I.is("SYNCS")) {
    // A barrier's state is 64 bits; a count or a phase is 32.
    if (I.has("EXCH"))
      setAll(2);
    else if (!Values.empty() && Values.front()->IsDef)
      set(0, 2);
  } else if (I.category() == Category::Float) {
    // A packed operation; an operand marked .F32 serves both halves.
    for (Operand *Op : Values)
      Op->Width = Op->Suffix == "F32" ? 1 : 2;
  }
}

void WidthSetter::run() {
  switch (I.Info->Widths) {
  case WidthRule::Single:
    return;
  case WidthRule::Sized:
    return setAll(I.has("64") || hasWideInteger() ? 2 : 1);
  case WidthRule::Pairs:
    return setAll(2);
  case WidthRule::Multiply:
    set(0, I.has("WIDE") ? 2 : 1);
    return set(3, I.has("WIDE") || I.has("HI") ? 2 : 1);
  case WidthRule::IntToFloat:
    set(0, I.has("F64") ? 2 : 1);
    return set(1, hasWideInteger() ? 2 : 1);
  case WidthRule::FloatToInt:
    set(0, hasWideInteger() ? 2 : 1);
    return set(1, I.has("F64") ? 2 : 1);
  case WidthRule::FloatToFloat:
    return setFloatToFloat();
  case WidthRule::Access:
    return setAccess();
  case WidthRule::Matrix:
    return setMatrix();
  case WidthRule::WarpgroupMatrix:
    return setWarpgroupMatrix();
  case WidthRule::Texel:
    return Values.empty() ? void() : setTexel();
  case WidthRule::Odd:
    return setOddWidths();
  }
}

static void addRegisters(llvm::SmallVectorImpl<Reg> &List, Reg First,
                         unsigned Width) {
  if (!First.isVariable())
    return;
  Width = std::min<unsigned>(Width, Reg::Fixed - First.Number);
  size_t Before = List.size();
  for (unsigned Step = 0; Step != Width; ++Step)
    if (!llvm::is_contained(ArrayRef(List).take_front(Before),
                            First.next(Step)))
      List.push_back(First.next(Step));
}

/// PR and UPR stand for the predicates that the last operand masks.
static void addMaskedPredicates(Instruction &I, const Operand &Op) {
  const Operand &Mask = I.Operands.back();
  uint64_t Bits = Mask.Kind == OperandKind::Integer ? Mask.Value : 0x7f;
  RegFile File =
      Op.Text == "PR" ? RegFile::Predicate : RegFile::UniformPredicate;
  for (uint8_t Number = 0; Number != 7; ++Number) {
    if (!(Bits >> Number & 1))
      continue;
    if (Op.IsDef)
      addRegisters(I.Defs, {File, Number}, 1);
    else
      addRegisters(I.Uses, {File, Number}, 1);
  }
}

static void listRegisters(Instruction &I) {
  addRegisters(I.Uses, I.Guard, 1);
  for (const Operand &Op : I.Operands) {
    if (Op.Text == "PR" || Op.Text == "UPR") {
      addMaskedPredicates(I, Op);
    } else if (Op.IsDef) {
      addRegisters(I.Defs, Op.Base, Op.Width);
    } else {
      addRegisters(I.Uses, Op.Base, Op.isConstant() ? 1 : Op.Width);
      addRegisters(I.Uses, Op.Index, Op.IndexWidth);
      addRegisters(I.Uses, Op.Descriptor, Op.Text.starts_with("gdesc") ? 4 : 2);
    }
  }
}

void gestell::resolveOperands(Instruction &I) {
  if (I.Info) {
    size_t Results = std::min(countResults(I), I.Operands.size());
    for (size_t Position = 0; Position != Results; ++Position)
      I.Operands[Position].IsDef = true;
    if (I.Info->Widths != WidthRule::Single)
      WidthSetter(I).run();
  }
  listRegisters(I);
}
