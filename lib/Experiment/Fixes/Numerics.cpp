// Edits that change how arithmetic rounds: float literals, and fmaf by name.

#include "Remedies.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace gestell::fixes {

/// The literal of type double that starts at \p Token, or nothing. The lexer
/// splits one at its leading point and at the sign of its exponent.
static StringRef doubleLiteralAt(StringRef Token, StringRef Rest) {
  bool Starts = llvm::isDigit(Token.front()) ||
                (Token == "." && llvm::isDigit(Rest.substr(1, 1).str()[0]));
  if (!Starts || Token.starts_with_insensitive("0x"))
    return {};
  size_t End = 1;
  while (End < Rest.size() &&
         (llvm::isAlnum(Rest[End]) || StringRef("._'").contains(Rest[End]) ||
          (StringRef("+-").contains(Rest[End]) &&
           llvm::toLower(Rest[End - 1]) == 'e')))
    ++End;
  StringRef Literal = Rest.take_front(End);
  bool IsDouble =
      Literal.find_first_of(".eE") != StringRef::npos &&
      Literal.find_first_not_of("0123456789.'eE+-") == StringRef::npos;
  return IsDouble ? Literal : StringRef();
}

/// Whether \p Name is a macro for a double literal, or a constant double.
static bool isDoubleConstant(ArrayRef<const SourceCode *> Files,
                             StringRef Name) {
  if (Name.starts_with("M_"))
    return true;
  for (const SourceCode *Code : Files) {
    for (const Tokens &Line : Code->directives()) {
      if (Line.size() < 4 || Line[1] != "define" || Line[2] != Name ||
          Line[3].begin() == Line[2].end())
        continue;
      StringRef Body(Line[3].begin(), Line.back().end() - Line[3].begin());
      Body = Body.trim("( )").ltrim('-');
      return !Body.empty() &&
             doubleLiteralAt(Body.take_front(), Body).size() == Body.size();
    }
    for (unsigned At : Code->all().indices())
      if ((*Code)[At] == Name && (*Code)[At - 1] == "double" &&
          (*Code)[At - 2].starts_with("const") && (*Code)[At + 1] == "=")
        return true;
  }
  return false;
}

/// These promote an integer argument, and with it the others, to double.
static bool promotesArguments(StringRef Function) {
  return llvm::is_contained({"pow", "fmax", "fmin", "fmod", "atan2", "hypot",
                             "fma", "sqrt", "rsqrt", "exp", "log"},
                            Function);
}

Remedy useSinglePrecision(const Site &At) {
  if (At.Seen.Form == Subkind::DeliberateDouble)
    return {};
  Remedy R;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Written;
  std::vector<const SourceCode *> Files = At.files();
  for (auto [In, Part] : At.statements()) {
    const SourceCode &Code = *In;
    StringRef Whole = Code.textOf(Part);
    const char *Done = Whole.begin();
    for (unsigned Index : Part.indices()) {
      StringRef Token = Code[Index];
      if (Token.begin() < Done || Code[Index - 1] == "::" ||
          (Code[Index - 1] == "." && isIdentifier(Token)))
        continue;
      StringRef Literal =
          doubleLiteralAt(Token, Whole.substr(Token.begin() - Whole.begin()));
      if (!Literal.empty()) {
        Done = Literal.end();
        R.Edits.push_back(Code.replace(Literal, Literal + "f"));
      } else if (Code[Index + 1] == "(" && promotesArguments(Token)) {
        R.Edits.push_back(Code.replace(Token, Token + "f"));
      } else if (isIdentifier(Token) && isDoubleConstant(Files, Token)) {
        R.Edits.push_back(Code.replace(Token, "(float)" + Token));
      } else {
        continue;
      }
      Written.insert(R.Edits.back().Text);
    }
  }
  constexpr size_t MostNamed = 4;
  R.What = Written.size() > MostNamed
               ? edit::ManyFloatConstants(R.Edits.size())
               : edit::FloatConstants(
                     std::vector<std::string>(Written.begin(), Written.end()));
  R.Follows = {&advice::FloatLiteral, &advice::CastConstant,
               &advice::FloatFunction, &advice::FloatForms};
  R.Shows = {reason::DoubleWidens()};
  return R;
}

namespace {

/// Rewrites one statement to call a fused multiply-add.
class Fuser {
public:
  Fuser(const SourceCode &Code, StringRef Function)
      : Code(Code), Function(Function) {}

  std::optional<SourceEdit> rewrite(Span Statement) const {
    unsigned Assigns = Code.assignmentIn(Statement);
    if (Assigns == NoIndex || !Code.isOneLine(Statement) ||
        Code.find(Statement, {"++", "--"}) != NoIndex)
      return std::nullopt;
    Span Target{Statement.Begin, Assigns}, Value{Assigns + 1, Statement.End};
    std::string Call;
    if (Code[Assigns] == "=") {
      unsigned Plus = loosestIn(Value);
      Span Left{Value.Begin, Plus}, Right{Plus + 1, Value.End};
      if (Code[Plus] == "+" && (Call = call(Right, Left)).empty())
        Call = call(Left, Right);
    } else if (Code.find(Target, {"("}) == NoIndex &&
               (Code[Assigns] == "+=" || Code[Assigns] == "-=")) {
      Call = call(Value, Target, Code[Assigns] == "-=");
    }
    if (Call.empty())
      return std::nullopt;
    return Code.replace(Code.textOf({Assigns, Statement.End}), "= " + Call);
  }

private:
  /// The binary operator that \p Part applies last; NoIndex if it has none, or
  /// has one that is not arithmetic.
  unsigned loosestIn(Span Part) const {
    unsigned Found = NoIndex;
    auto Adds = [&](unsigned At) { return Code[At] == "+" || Code[At] == "-"; };
    for (unsigned At : Code.outermost(Part)) {
      StringRef Token = Code[At], Before = Code[At - 1];
      if (llvm::isAlnum(Token.back()) || isIdentifier(Token) ||
          nestingOf(Token) || llvm::is_contained({".", "->", "::"}, Token))
        continue;
      if (!llvm::is_contained({"+", "-", "*", "/"}, Token))
        return NoIndex;
      bool IsExponent =
          llvm::isDigit(Before.front()) && llvm::toLower(Before.back()) == 'e';
      bool IsBinary = At != Part.Begin && !IsExponent &&
                      !llvm::is_contained({"+", "-", "*", "/"}, Before);
      if (IsBinary && (Adds(At) || !Adds(Found)))
        Found = At;
    }
    return Found;
  }

  std::string call(Span Product, Span Addend, bool Negated = false) const {
    unsigned Times = loosestIn(Product);
    if (Code[Times] != "*")
      return "";
    StringRef Factor = Code.textOf({Product.Begin, Times});
    return text("{0}({1}, {2}, {3})", Function,
                Negated ? text("-({0})", Factor) : Factor.str(),
                Code.textOf({Times + 1, Product.End}), Code.textOf(Addend));
  }

  const SourceCode &Code;
  StringRef Function;
};

} // namespace

Remedy fuseByName(const Site &At) {
  const Instruction &Addition = At.Facts.instruction(At.evidence().front());
  if (!Addition.isAny({"FADD", "DADD"}))
    return {};
  StringRef Function = Addition.is("FADD") ? "fmaf" : "fma";
  Remedy R;
  std::vector<SourceLine> Places;
  for (auto [In, Part] : At.statements())
    if (std::optional<SourceEdit> Edit = Fuser(*In, Function).rewrite(Part)) {
      R.Edits.push_back(*Edit);
      Places.push_back(Edit->At);
    }
  R.What = edit::FusedCall(Function, Places);
  R.Follows = {&advice::FuseByName};
  return R;
}

} // namespace gestell::fixes
