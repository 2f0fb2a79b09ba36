// A recursive-descent evaluator for the arithmetic that launches use.

#include "Constants.h"
#include "llvm/ADT/StringSwitch.h"

using namespace gestell;
using namespace gestell::driver;

namespace {

using Constant = std::optional<Dim3>;

class Evaluator {
public:
  /// Names are looked up from token \p Place. \p Fuel bounds the work, and so
  /// the depth, of all the evaluators of one expression.
  Evaluator(const SourceTokens &Source, size_t Place, unsigned &Fuel)
      : Source(Source), Place(Place), Fuel(Fuel) {}

  Constant evaluate(const Initializer &Range);

private:
  bool expand(ArrayRef<StringRef> Written);
  StringRef peek(size_t Ahead = 0) const {
    return Next + Ahead < Expanded.size() ? Expanded[Next + Ahead] : "";
  }
  bool take(StringRef Token) { return peek() == Token && ++Next; }
  Constant binary(unsigned Tightness = 1);
  Constant primary();
  Constant arguments();
  Constant variable(StringRef Name);

  const SourceTokens &Source;
  size_t Place;
  unsigned &Fuel;
  Tokens Expanded;
  size_t Next = 0;
};

} // namespace

static Constant integer(uint64_t Value) {
  return Value <= INT32_MAX ? Constant({unsigned(Value), 1, 1}) : std::nullopt;
}

static unsigned sizeOfType(StringRef Type) {
  return llvm::StringSwitch<unsigned>(Type)
      .Cases({"char", "int8_t", "uint8_t"}, 1)
      .Cases({"short", "half", "__half", "__nv_bfloat16", "uint16_t"}, 2)
      .Cases({"int", "unsigned", "uint", "float", "int32_t", "uint32_t"}, 4)
      .Cases({"double", "float2", "int64_t", "uint64_t", "size_t"}, 8)
      .Cases({"float4", "int4", "uint4", "double2"}, 16)
      .Default(0);
}

static bool isIntegerCast(StringRef Type) {
  return llvm::is_contained({"int", "unsigned", "uint", "uint32_t", "size_t"},
                            Type);
}

bool Evaluator::expand(ArrayRef<StringRef> Written) {
  for (StringRef Token : Written) {
    if (!Fuel)
      return false;
    --Fuel;
    auto Macro = Source.Macros.find(Token);
    if (Macro == Source.Macros.end())
      Expanded.push_back(Token);
    else if (!Macro->second || !expand(*Macro->second))
      return false;
  }
  return true;
}

Constant Evaluator::arguments() {
  StringRef Close = take("(") ? ")" : take("{") ? "}" : "";
  Constant Whole = Close.empty() ? std::nullopt : binary();
  for (unsigned Axis = 1; Whole && Axis != 3 && take(","); ++Axis) {
    Constant Extent = binary();
    if (!Extent)
      return std::nullopt;
    (*Whole)[Axis] = Extent->front();
  }
  return take(Close) ? Whole : std::nullopt;
}

Constant Evaluator::variable(StringRef Name) {
  std::optional<Initializer> Given = findInitializer(Source, Name, Place);
  Constant Value = Given
                       ? Evaluator(Source, Given->Begin, Fuel).evaluate(*Given)
                       : std::nullopt;
  if (!Value || !take("."))
    return Value;
  for (auto [Axis, Member] : llvm::enumerate(std::array{"x", "y", "z"}))
    if (take(Member))
      return integer((*Value)[Axis]);
  return std::nullopt;
}

Constant Evaluator::primary() {
  if (peek() == "{" || take("dim3"))
    return arguments();
  if (peek() == "(" && isIntegerCast(peek(1)) && peek(2) == ")") {
    Next += 3;
    return primary();
  }
  if (peek() == "static_cast" && isIntegerCast(peek(2)))
    Next += 4;
  if (take("(")) {
    Constant Inner = binary();
    return take(")") ? Inner : std::nullopt;
  }
  if (take("sizeof")) {
    unsigned Size = peek(2) == ")" ? sizeOfType(peek(1)) : 0;
    Next += 3;
    return Size ? integer(Size) : std::nullopt;
  }
  StringRef Token = peek();
  ++Next;
  if (isIdentifier(Token))
    return variable(Token);
  uint64_t Number = 0;
  return Token.rtrim("uUlL").getAsInteger(0, Number) ? std::nullopt
                                                     : integer(Number);
}

static unsigned tightnessOf(StringRef Operator) {
  return llvm::StringSwitch<unsigned>(Operator)
      .Cases({"<<", ">>"}, 1)
      .Cases({"+", "-"}, 2)
      .Cases({"*", "/", "%"}, 3)
      .Default(0);
}

static Constant applyOperator(StringRef Operator, uint64_t A, uint64_t B) {
  switch (Operator.front()) {
  case '+':
    return integer(A + B);
  case '-':
    return integer(A - B);
  case '*':
    return integer(A * B);
  case '/':
    return B ? integer(A / B) : std::nullopt;
  case '%':
    return B ? integer(A % B) : std::nullopt;
  default:
    return B < 32 ? integer(Operator == "<<" ? A << B : A >> B) : std::nullopt;
  }
}

Constant Evaluator::binary(unsigned Tightness) {
  Constant Left = primary();
  while (Left && tightnessOf(peek()) >= Tightness) {
    StringRef Operator = Expanded[Next++];
    Constant Right = binary(tightnessOf(Operator) + 1);
    Left =
        Right ? applyOperator(Operator, Left->front(), Right->front()) : Right;
  }
  return Left;
}

Constant Evaluator::evaluate(const Initializer &Range) {
  if (!expand(
          ArrayRef(Source.Code).slice(Range.Begin, Range.End - Range.Begin)))
    return std::nullopt;
  Constant Value = Range.IsArguments ? arguments() : binary();
  return Next == Expanded.size() ? Value : std::nullopt;
}

std::optional<Dim3> driver::evaluateConstant(const SourceTokens &Source,
                                             size_t Begin, size_t End) {
  unsigned Fuel = 400;
  return Evaluator(Source, Begin, Fuel).evaluate({Begin, End, false});
}
