// missed-idiom: a loop that counts bits does all of them in its first trip.
// The edit is made only where the loop has these two steps and no other.

#include "../LoopParts.h"
#include "../Remedies.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell::fixes {

/// The tokens of \p Part with spaces between them, "V" for \p Word, and no
/// brackets or suffixes of literals.
static std::string shapeOf(const SourceCode &Code, Span Part, StringRef Word) {
  std::vector<StringRef> Shape;
  for (unsigned Index : Part.indices())
    if (StringRef Token = Code[Index]; Token != "(" && Token != ")")
      Shape.push_back(Token == Word                  ? "V"
                      : llvm::isDigit(Token.front()) ? Token.rtrim("uUlL")
                                                     : Token);
  return llvm::join(Shape, " ");
}

/// The variable that a statement of this \p Shape counts in; or nothing.
static StringRef counterOf(StringRef Shape, bool AddsBit) {
  bool Counts =
      AddsBit
          ? Shape.consume_back(" += V & 1") || Shape.consume_back(" += V & 0x1")
          : Shape.consume_front("++ ") || Shape.consume_back(" ++") ||
                Shape.consume_back(" += 1");
  return Counts && Shape != "V" && !Shape.contains(' ') ? Shape : "";
}

std::vector<Remedy> remediesForMissedIdiom(const Site &At) {
  std::optional<LoopParts> Loop = loopAround(At, At.evidence().front());
  if (At.Seen.Form != Subkind::CountsOnes || !Loop)
    return {};
  const SourceCode &Code = *Loop->Code;
  StringRef Word = Code[Loop->Test.Begin];
  std::vector<Span> Steps = splitAt(Code, Loop->Body, {";", ","});
  llvm::append_range(Steps, splitAt(Code, Loop->Step, {","}));
  llvm::erase_if(Steps, [](Span Part) { return !Part.size(); });
  if (Steps.size() != 2 || !Code.isOneLine(Steps[0]) ||
      !Code.isOneLine(Steps[1]) ||
      !llvm::is_contained({"V", "V != 0", "V > 0"},
                          shapeOf(Code, Loop->Test, Word)))
    return {};
  for (unsigned Counting : {0, 1}) {
    std::string Other = shapeOf(Code, Steps[1 - Counting], Word);
    std::string Own = shapeOf(Code, Steps[Counting], Word);
    bool Shifts =
        Counting == 0 && (Other == "V >>= 1" || Other == "V = V >> 1");
    StringRef Counter = counterOf(Own, Shifts);
    if (Counter.empty() ||
        (!Shifts && Other != "V &= V - 1" && Other != "V = V & V - 1"))
      continue;
    constexpr double WordBits = 32;
    StringRef Call =
        At.Found.Metrics.at("bits") > WordBits ? "__popcll" : "__popc";
    return {{edit::CountBits(Call, Loop->place()),
             {Code.replace(Code.textOf(Steps[0]),
                           Counter + " += " + Call + "(" + Word + ")"),
              Code.replace(Code.textOf(Steps[1]), Word + " = 0")},
             {&advice::CallBitIntrinsic},
             {reason::SourceGoesBitByBit()}}};
  }
  return {};
}

} // namespace gestell::fixes
