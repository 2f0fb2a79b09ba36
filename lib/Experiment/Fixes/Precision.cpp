// Constants in single precision. In a template, or with a typedef, they take
// that name, so that an instance for doubles keeps its code.

#include "Remedies.h"
#include "llvm/ADT/StringExtras.h"
#include <cfloat>
#include <cmath>

namespace gestell::fixes {
namespace {

bool isDouble(const Syntax &N) { return N.Is->isReal(sizeof(double)); }

bool touchesFloat(const Syntax &N) {
  return N.Is->isReal(sizeof(float)) || N.Becomes->isReal(sizeof(float));
}

/// These promote an integer argument, and with it the others, to double.
bool promotesArguments(const Syntax &N) {
  return N.is(Form::Call) && !N.Callee &&
         llvm::is_contained({"pow",  "fmax", "fmin",  "fmod",  "atan2", "hypot",
                             "fma",  "sqrt", "rsqrt", "cbrt",  "exp",   "exp2",
                             "log",  "log2", "log10", "sin",   "cos",   "tan",
                             "tanh", "fabs", "floor", "ceil",  "erf",   "atan",
                             "asin", "acos", "expm1", "log1p", "min",   "max"},
                            N.Word);
}

/// Whether \p N is a double only because an operand is.
bool isWidened(const Syntax &N) {
  return isDouble(N) &&
         (promotesArguments(N) ||
          llvm::is_contained(
              {Form::Binary, Form::Conditional, Form::Parentheses}, N.What) ||
          N.is(Form::Unary, "-") || N.is(Form::Unary, "+"));
}

/// Rewrites the stretches of double arithmetic in some statements.
class Narrower {
public:
  explicit Narrower(const Site &At) : At(At), Edits(*At.Code) {}

  void rewrite(const Syntax &Statement) {
    forEachNode(&Statement, [&](const Syntax &N) {
      if (!isDouble(N) || (!N.Value && !isWidened(N)) ||
          (N.Parent && (isWidened(*N.Parent) || N.Parent->Value)))
        return;
      // A comparison or an update has its other side to go by.
      const Syntax &Whole = N.Parent && (N.Parent->is(Form::Binary) ||
                                         N.Parent->is(Form::Assignment))
                                ? *N.Parent
                                : N;
      if (std::optional<std::string> Type = precisionOf(Whole);
          Type && (&Whole != &N || !N.Becomes->isReal(sizeof(double))))
        narrow(N, *Type);
    });
  }

  Remedy finish() {
    constexpr size_t MostNamed = 4;
    return {Written.size() > MostNamed
                ? edit::ManyFloatConstants(Written.size())
                : edit::FloatConstants(Written),
            Edits.take(),
            {&advice::FloatLiteral, &advice::CastConstant,
             &advice::FloatFunction, &advice::FloatForms},
            {reason::DoubleWidens()}};
  }

private:
  /// What the floats in \p Whole are called. Nothing if it has none, as in the
  /// arithmetic of an index, or if it has a double that somebody asked for.
  std::optional<std::string> precisionOf(const Syntax &Whole) {
    std::optional<std::string> Name;
    bool Wanted = false;
    forEachNode(&Whole, [&](const Syntax &N) {
      Wanted |= isDouble(N) && !N.Value && !isWidened(N);
      if (!touchesFloat(N))
        return;
      if (N.TypeName.empty() || !isRealInAllInstances(N))
        Edits.refuse();
      if (!Name || Name == "float")
        Name = N.TypeName;
    });
    return Wanted ? std::nullopt : Name;
  }

  bool isRealInAllInstances(const Syntax &Own) const {
    bool IsFloat = Own.Is->isReal(sizeof(float));
    return Own.TypeName == "float" ||
           At.Code->inAllInstances(Own, [&](const Syntax &N) {
             return (IsFloat ? N.Is : N.Becomes)->is(syntax::Type::Sort::Real);
           });
  }

  void note(std::string Text) {
    if (!llvm::is_contained(Written, Text))
      Written.push_back(std::move(Text));
  }

  void convert(const Syntax &N, StringRef Type) {
    double Size = std::abs(N.Value.value_or(0));
    if (Size > FLT_MAX || (Size > 0 && Size < FLT_MIN))
      Edits.refuse();
    StringRef Text = Edits.copy(N.Text);
    bool IsLiteral = N.is(Form::Literal) && isDouble(N) && !Text.empty() &&
                     (llvm::isDigit(Text.front()) || Text.front() == '.');
    std::string New = Type != "float" ? text("{0}({1})", Type, Text)
                      : IsLiteral     ? Text.str() + "f"
                                      : "(float)" + Edits.operand(N);
    Edits.replace(N.Text, New);
    note(std::move(New));
  }

  /// Whether each literal in the constant \p N can be edited by itself.
  bool isWrittenOut(const Syntax &N) const {
    return N.Parts.size() == 1 && !N.is(Form::Cast) && N.part(0).Text &&
           !(N.part(0).Text == N.Text);
  }

  void narrow(const Syntax &N, StringRef Type) {
    if (N.Value && !isWrittenOut(N))
      return convert(N, Type);
    bool IsCall = N.is(Form::Call);
    bool Renames =
        IsCall && Type == "float" && N.Word != "min" && N.Word != "max" &&
        llvm::any_of(llvm::drop_begin(N.Parts),
                     [](const Syntax *P) { return P->Is->isInteger(); });
    if (Renames) {
      Edits.replace(N.part(0).Text, N.Word + "f");
      note(N.Word + "f");
    }
    for (const Syntax *Part : llvm::drop_begin(N.Parts, IsCall))
      if (isDouble(*Part))
        narrow(*Part, Type);
      else if (IsCall && !Renames && Part->Is->isInteger())
        convert(*Part, Type);
  }

  const Site &At;
  Editor Edits;
  std::vector<std::string> Written;
};

} // namespace

Remedy useSinglePrecision(const Site &At) {
  if (At.Seen.Form == Subkind::DeliberateDouble)
    return {};
  Narrower Rewriter(At);
  for (const Syntax *Statement : At.statements())
    Rewriter.rewrite(*Statement);
  return Rewriter.finish();
}

} // namespace gestell::fixes
