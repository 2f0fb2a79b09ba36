// The meaning of each floating-point opcode. Half precision is not modelled.

#include "FloatArithmetic.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace gestell;
using namespace gestell::lanes;

namespace {
enum Order : uint8_t { Below = 1, Level = 2, Above = 4, Unordered = 8 };
using UnaryFunction = double (*)(double);
} // namespace

static uint8_t ordersOf(StringRef Modifier) {
  uint8_t Otherwise =
      Modifier.size() == 3 && Modifier.consume_back("U") ? Unordered : 0;
  return Otherwise | llvm::StringSwitch<uint8_t>(Modifier)
                         .Cases({"LT", "MIN"}, Below)
                         .Case("LE", Below | Level)
                         .Case("EQ", Level)
                         .Case("NE", Below | Above)
                         .Case("GE", Above | Level)
                         .Cases({"GT", "MAX"}, Above)
                         .Case("NUM", Below | Level | Above)
                         .Case("NAN", Unordered)
                         .Default(0);
}

/// MUFU takes its angles in turns.
static UnaryFunction unaryFunctionOf(StringRef Modifier) {
  constexpr double Turn = 2 * llvm::numbers::pi;
  return llvm::StringSwitch<UnaryFunction>(Modifier)
      .Cases({"RCP", "RCP64H"}, [](double X) { return 1 / X; })
      .Cases({"RSQ", "RSQ64H"}, [](double X) { return 1 / std::sqrt(X); })
      .Case("SQRT", [](double X) { return std::sqrt(X); })
      .Case("EX2", [](double X) { return std::exp2(X); })
      .Case("LG2", [](double X) { return std::log2(X); })
      .Case("SIN", [](double X) { return std::sin(X * Turn); })
      .Case("COS", [](double X) { return std::cos(X * Turn); })
      .Case("TANH", [](double X) { return std::tanh(X); })
      .Case("FLOOR", [](double X) { return std::floor(X); })
      .Case("CEIL", [](double X) { return std::ceil(X); })
      .Case("TRUNC", [](double X) { return std::trunc(X); })
      .Default(nullptr);
}

FloatOperation::FloatOperation(const Instruction &I) : Sources(I.sources()) {
  struct Row {
    StringRef Opcode;
    Function Does;
    uint8_t LeastSources;
  };
  static constexpr Row Table[] = {
      {"FADD", Function::Add, 2},         {"DADD", Function::Add, 2},
      {"FMUL", Function::Multiply, 2},    {"DMUL", Function::Multiply, 2},
      {"FFMA", Function::MultiplyAdd, 3}, {"DFMA", Function::MultiplyAdd, 3},
      {"FMNMX", Function::Extreme, 3},    {"DMNMX", Function::Extreme, 3},
      {"FSEL", Function::Select, 3},      {"FSET", Function::Compare, 3},
      {"FSETP", Function::Compare, 3},    {"DSETP", Function::Compare, 3},
      {"F2F", Function::Convert, 1},      {"FRND", Function::Round, 1},
      {"F2I", Function::ToInteger, 1},    {"I2F", Function::FromInteger, 1},
      {"I2FP", Function::FromInteger, 1}, {"MUFU", Function::Special, 1},
  };
  StringRef Opcode = I.Opcode;
  Opcode.consume_front("U");
  const Row *Found =
      llvm::find_if(Table, [&](const Row &R) { return R.Opcode == Opcode; });
  if (Found == std::end(Table) || Sources.size() < Found->LeastSources ||
      Sources.size() > MaxSources || I.has("F16") || I.has("BF16"))
    return;
  for (StringRef Modifier : I.modifiers()) {
    Orders |= ordersOf(Modifier);
    if (UnaryFunction Named = unaryFunctionOf(Modifier))
      Unary = Named;
    // FMUL.M4 and FMUL.D2 scale their product.
    if (unsigned By = 0; Modifier.size() == 2 &&
                         !Modifier.drop_front().getAsInteger(10, By) && By)
      Scale = Modifier.front() == 'M'   ? By
              : Modifier.front() == 'D' ? 1.0 / By
                                        : 1;
    if (Modifier.ends_with("64H"))
      From = To = Format::UpperWord;
  }
  if (Found->Does == Function::Special && !Unary)
    return;
  Does = Found->Does;
  Saturates = I.has("SAT");
  ByOr = I.has("OR");
  if (I.category() == Category::Double)
    From = To = Format::Double;
  else if (I.category() == Category::Convert)
    decodeConversion(I);
}

void FloatOperation::decodeConversion(const Instruction &I) {
  From = Sources[0].Width > 1 ? Format::Double : Format::Single;
  To = I.operand(0).Width > 1 ? Format::Double : Format::Single;
  if (!Unary)
    Unary = [](double X) { return std::nearbyint(X); };
  for (StringRef Modifier : I.modifiers())
    if (uint8_t Bits = 0;
        (Modifier.starts_with("U") || Modifier.starts_with("S")) &&
        !Modifier.drop_front().getAsInteger(10, Bits) && Bits && Bits <= 64) {
      IntegerBits = Bits;
      Unsigned = Modifier.front() == 'U';
    }
}

double FloatOperation::real(const SourceBits &In, unsigned Source) const {
  const Operand &Op = Sources[Source];
  if (Op.Kind == OperandKind::Float)
    return Op.Real;
  double Value = From == Format::Single
                     ? llvm::bit_cast<float>(uint32_t(In[Source]))
                     : llvm::bit_cast<double>(
                           In[Source] << (From == Format::Double ? 0 : 32));
  Value = Op.Absolute ? std::abs(Value) : Value;
  return Op.Negated ? -Value : Value;
}

bool FloatOperation::flag(const SourceBits &In, unsigned Source) const {
  return (In[Source] != 0) != Sources[Source].Inverted;
}

uint64_t FloatOperation::bitsOf(double Value) const {
  if (Saturates)
    Value = Value > 0 ? std::min(Value, 1.0) : 0;
  if (To == Format::Single)
    return llvm::bit_cast<uint32_t>(static_cast<float>(Value));
  return llvm::bit_cast<uint64_t>(Value) >> (To == Format::Double ? 0 : 32);
}

ResultBits FloatOperation::compare(const SourceBits &In) const {
  double A = real(In, 0);
  double B = real(In, 1);
  bool Holds = (Orders & (A < B    ? Below
                          : A == B ? Level
                          : A > B  ? Above
                                   : Unordered));
  auto Combine = [&, Other = flag(In, 2)](bool Own) {
    return ByOr ? Own || Other : Own && Other;
  };
  // DSETP.MIN and .MAX say in their second flag whether there is a NaN.
  bool Second = From == Format::Double ? std::isunordered(A, B) : !Holds;
  return {bitsOf(Combine(Holds) ? 1 : 0), {Combine(Holds), Combine(Second)}};
}

uint64_t FloatOperation::toInteger(double Value) const {
  int Bits = IntegerBits - (Unsigned ? 0 : 1);
  double Limit = std::ldexp(1.0, Bits);
  if (Value >= Limit)
    return llvm::maskTrailingOnes<uint64_t>(Bits);
  if (Value >= 0)
    return uint64_t(Value);
  return Unsigned || std::isnan(Value)
             ? 0
             : uint64_t(int64_t(std::max(Value, -Limit)));
}

double FloatOperation::fromInteger(uint64_t Bits) const {
  StringRef Part = Sources[0].Suffix;
  Bits >>= Part == "H1" ? 16 : Part.starts_with("B") ? byteShift(Part) : 0;
  return Unsigned ? double(Bits & llvm::maskTrailingOnes<uint64_t>(IntegerBits))
                  : double(llvm::SignExtend64(Bits, IntegerBits));
}

ResultBits FloatOperation::compute(const SourceBits &In) const {
  switch (Does) {
  case Function::Add:
    return {bitsOf(real(In, 0) + real(In, 1))};
  case Function::Multiply:
    return {bitsOf(Scale * real(In, 0) * real(In, 1))};
  case Function::MultiplyAdd:
    // The product of two floats is exact in a double.
    return {bitsOf(From == Format::Single
                       ? real(In, 0) * real(In, 1) + real(In, 2)
                       : std::fma(real(In, 0), real(In, 1), real(In, 2)))};
  case Function::Extreme:
    return {bitsOf(flag(In, 2) ? std::fmin(real(In, 0), real(In, 1))
                               : std::fmax(real(In, 0), real(In, 1)))};
  case Function::Select: {
    // It also moves the halves of doubles, which must keep every bit.
    unsigned Chosen = flag(In, 2) ? 0 : 1;
    const Operand &Op = Sources[Chosen];
    bool Plain = Op.Kind != OperandKind::Float && !Op.Absolute && !Op.Negated;
    return {Plain ? In[Chosen] : bitsOf(real(In, Chosen))};
  }
  case Function::Compare:
    return compare(In);
  case Function::Convert:
    return {bitsOf(real(In, 0))};
  case Function::Round:
  case Function::Special:
    return {bitsOf(Unary(real(In, 0)))};
  case Function::ToInteger:
    return {toInteger(Unary(real(In, 0)))};
  case Function::FromInteger:
    return {bitsOf(fromInteger(In[0]))};
  case Function::None:
    break;
  }
  llvm_unreachable("only a modelled operation is computed");
}
