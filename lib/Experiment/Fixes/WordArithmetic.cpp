// Arithmetic on whole words in place of the SIMD intrinsics, which clang's
// headers write as video instructions that ptxas takes apart byte by byte.

#include "Remedies.h"
#include "llvm/ADT/MapVector.h"

namespace gestell::fixes {

namespace {

/// In each formula H has the top bit of every lane set, and keeps carries from
/// crossing into the next lane.
struct LaneFormula {
  /// Without "__v" and the number of lanes.
  const char *Stem;
  /// The value t, or null.
  const char *Term;
  /// Its top bit in a lane makes all of that lane 1 in the mask m; or null.
  const char *Condition;
  const char *Result;
};

constexpr const char *LaneSum = "((a & ~H) + (b & ~H)) ^ ((a ^ b) & H)";
constexpr const char *LaneDifference = "((a | H) - (b & ~H)) ^ ((a ^ ~b) & H)";
// These take t to be the difference.
constexpr const char *Below = "(~a & b) | (~(a ^ b) & t)";
constexpr const char *Less = "(a & ~b) | (~(a ^ b) & t)";
constexpr const char *Saturated = "(t & ~m) | ((((a & H) >> S) + ~H) & m)";

constexpr LaneFormula LaneFormulas[] = {
    {"add", nullptr, nullptr, LaneSum},
    {"sub", nullptr, nullptr, LaneDifference},
    {"avgu", nullptr, nullptr, "(a | b) - (((a ^ b) >> 1) & ~H)"},
    {"haddu", nullptr, nullptr, "(a & b) + (((a ^ b) >> 1) & ~H)"},
    {"addus", LaneSum, "(a & b) | ((a | b) & ~t)", "t | m"},
    {"subus", LaneDifference, Below, "t & ~m"},
    {"addss", LaneSum, "~(a ^ b) & (a ^ t)", Saturated},
    {"subss", LaneDifference, "(a ^ b) & (a ^ t)", Saturated},
    {"maxu", LaneDifference, Below, "(a & ~m) | (b & m)"},
    {"maxs", LaneDifference, Less, "(a & ~m) | (b & m)"},
    {"minu", LaneDifference, Below, "(a & m) | (b & ~m)"},
    {"mins", LaneDifference, Less, "(a & m) | (b & ~m)"},
    {"absdiffu", LaneDifference, Below, "(t ^ m) + (m & (H >> S))"},
    {"absdiffs", LaneDifference, Less, "(t ^ m) + (m & (H >> S))"}};

/// A comparison's result is the mask, or its opposite.
struct LaneComparison {
  const char *Stem;
  const char *Term;
  const char *Condition;
  bool Opposite;
};

constexpr const char *Reversed = "((b | H) - (a & ~H)) ^ ((b ^ ~a) & H)";
constexpr const char *Above = "(a & ~b) | (~(a ^ b) & t)";
constexpr const char *Greater = "(~a & b) | (~(a ^ b) & t)";
constexpr const char *Differs = "((t & ~H) + ~H) | t";

constexpr LaneComparison LaneComparisons[] = {
    {"ne", "a ^ b", Differs, false},       {"eq", "a ^ b", Differs, true},
    {"ltu", LaneDifference, Below, false}, {"geu", LaneDifference, Below, true},
    {"lts", LaneDifference, Less, false},  {"ges", LaneDifference, Less, true},
    {"gtu", Reversed, Above, false},       {"leu", Reversed, Above, true},
    {"gts", Reversed, Greater, false},     {"les", Reversed, Greater, true}};

std::optional<LaneFormula> formulaOf(StringRef Stem) {
  for (const LaneFormula &Row : LaneFormulas)
    if (Stem == Row.Stem)
      return Row;
  bool IsMask = Stem.consume_front("cmp");
  if (IsMask || Stem.consume_front("set"))
    for (const LaneComparison &Row : LaneComparisons)
      if (Stem == Row.Stem)
        return {{Row.Stem, Row.Term, Row.Condition,
                 IsMask ? (Row.Opposite ? "~m" : "m")
                        : (Row.Opposite ? "~m & (H >> S)" : "m & (H >> S)")}};
  return std::nullopt;
}

std::string replacementName(StringRef Intrinsic) {
  return ("word_" + Intrinsic.ltrim('_')).str();
}

/// The function that stands in for \p Intrinsic; empty if there is none.
std::string replacementOf(StringRef Intrinsic) {
  StringRef Stem = Intrinsic;
  bool Bytes = Stem.consume_back("4");
  if (!Stem.consume_front("__v") || (!Bytes && !Stem.consume_back("2")))
    return "";
  std::optional<LaneFormula> Formula = formulaOf(Stem);
  // The GPU has an instruction for the differences of bytes.
  if (!Formula || (Bytes && Stem.starts_with("absdiff")))
    return "";
  std::string Lines =
      text("__device__ inline unsigned {0}(unsigned a, unsigned b) {{\n"
           "  const unsigned H = {1}",
           replacementName(Intrinsic), Bytes ? "0x80808080u" : "0x80008000u");
  if (Formula->Condition)
    Lines += text(", S = {0};\n  unsigned t = {1};\n"
                  "  unsigned m = ((({2}) & H) >> S) * {3}",
                  Bytes ? 7 : 15, Formula->Term, Formula->Condition,
                  Bytes ? "0xffu" : "0xffffu");
  return Lines + ";\n  return " + Formula->Result + ";\n}\n";
}

} // namespace

/// Every call in the file is replaced, so that all findings share one edit.
Remedy useWordArithmetic(const Site &At) {
  std::vector<const Syntax *> Statements = At.statements();
  if (Statements.empty())
    return {};
  unsigned File = Statements.front()->Extent.File;
  Editor Edits(*At.Code);
  std::vector<std::string> Replaced;
  const syntax::Function *First = nullptr;
  for (const Syntax &Call : At.Code->unit().all<Syntax>()) {
    if (!Call.is(Form::Call) || Call.Callee || !Call.In ||
        Call.part(0).Text.File != File || replacementOf(Call.Word).empty())
      continue;
    if (!First || Call.In->Outermost.Begin < First->Outermost.Begin)
      First = Call.In;
    Edits.replace(Call.part(0).Text, replacementName(Call.Word));
    if (!llvm::is_contained(Replaced, Call.Word))
      Replaced.push_back(Call.Word);
  }
  for (const std::string &Intrinsic : Replaced)
    Edits.declareBefore(*First, replacementOf(Intrinsic));
  return {
      edit::WordArithmetic(Replaced), Edits.take(), {&advice::WordArithmetic}};
}

} // namespace gestell::fixes
