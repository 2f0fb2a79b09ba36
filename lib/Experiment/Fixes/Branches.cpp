// Edits of the branches that a compiler must keep, or should.

#include "LoopParts.h"
#include "Remedies.h"

namespace gestell::fixes {

Remedy signStep(const Site &At) {
  std::optional<LoopParts> Loop =
      At.Found.Loop ? loopAround(At, At.evidence().front()) : std::nullopt;
  if (!Loop)
    return {};
  const SourceCode &Code = *Loop->Code;
  Span Amount{Loop->Step.Begin + 2, Loop->Step.End};
  if (Code[Loop->Start.Begin] != "int" || !Amount.size() ||
      Code[Loop->Start.Begin + 1] != Code[Loop->Step.Begin] ||
      Code[Loop->Step.Begin + 1] != "+=" || Code.number(Amount) ||
      splitAt(Code, Amount, {","}).size() != 1)
    return {};
  return {edit::SignedStep(Loop->place()),
          {Code.before(Amount.Begin, "int("), Code.after(Amount.End - 1, ")")},
          {},
          {reason::StepMayWrap()}};
}

Remedy continueForBreak(const Site &At) {
  std::optional<LoopParts> Loop = loopAround(At, At.evidence().front());
  if (!Loop || !Loop->Step.size() || !Loop->Test.size())
    return {};
  const SourceCode &Code = *Loop->Code;
  // Only as the first thing that a trip does, but for naming values.
  for (Span Statement : splitAt(Code, Loop->Body, {";"})) {
    unsigned First = Statement.Begin;
    if (Code[First] == "if" && Code[Statement.End - 1] == "break" &&
        Code.inside(First + 1).End + 2 == Statement.End) {
      StringRef Break = Code[Statement.End - 1];
      return {edit::Continue(Code.placeOf(Break)),
              {Code.replace(Break, "continue")},
              {},
              {reason::BranchesBetweenLoads()}};
    }
    if (!isIdentifier(Code[First]) || !isIdentifier(Code[First + 1]) ||
        Code.find(Statement, {"[", "++", "--"}) != NoIndex)
      break;
  }
  return {};
}

Remedy keepBranch(const Site &At) {
  if (!At.Subject.trace().Suspects.front().Cause.isFor(reason::Speculated))
    return {};
  for (const auto &[In, Part] : At.statements()) {
    const SourceCode &Code = *In;
    // The work may have the place of its condition, or of what that guards.
    for (unsigned Keyword : llvm::reverse(llvm::seq(Part.End))) {
      if (Code[Keyword] == "else" || Code[Keyword] == "}")
        break;
      if (Code[Keyword] != "if" || Code[Keyword + 1] != "(")
        continue;
      Span Condition = Code.inside(Keyword + 1);
      unsigned Next = Condition.End + 1;
      unsigned End = Code[Next] == "{" ? Code.inside(Next).End
                                       : Code.statementAround(Next).End;
      if (Part.Begin > End || !Condition.size() ||
          Code.find(Condition, {";", "=", "__builtin_expect"}) != NoIndex)
        break;
      Remedy R{edit::Unlikely(Code.placeOf(Code[Keyword])),
               {Code.before(Condition.Begin, "__builtin_expect(bool("),
                Code.after(Condition.End - 1, "), false)")},
               {&advice::KeepBranch}};
      R.Sought = Effect::RunsLess;
      return R;
    }
  }
  return {};
}

} // namespace gestell::fixes
