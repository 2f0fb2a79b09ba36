// missed-idiom: a loop that counts bits does all of them in its first trip.
// The edit is made only where the loop has these two steps and no other.

#include "../Remedies.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell::fixes {

static bool isNumber(const Syntax &N, double Value) { return N.Value == Value; }

/// Whether \p Outer is `Word Operator Number`.
static bool isOperation(const Syntax &Outer, const syntax::Variable *Word,
                        StringRef Operator, double Number) {
  const Syntax &N = withoutParentheses(Outer);
  return N.Parts.size() == 2 && N.Word == Operator && names(N.part(0), Word) &&
         isNumber(N.part(1), Number);
}

static bool dropsLowestBit(const Syntax &N, const syntax::Variable *Word) {
  if (!N.is(Form::Assignment) || !names(N.part(0), Word))
    return false;
  const Syntax &Value = withoutParentheses(N.part(1));
  return N.Word == "&=" ? isOperation(Value, Word, "-", 1)
                        : N.Word == "=" && Value.is(Form::Binary, "&") &&
                              names(Value.part(0), Word) &&
                              isOperation(Value.part(1), Word, "-", 1);
}

static bool shiftsOut(const Syntax &N, const syntax::Variable *Word) {
  return isOperation(N, Word, ">>=", 1) ||
         (N.is(Form::Assignment, "=") && names(N.part(0), Word) &&
          isOperation(N.part(1), Word, ">>", 1));
}

/// Whether \p N adds 1, or else the lowest bit, to some other integer variable.
static bool counts(const Syntax &N, const syntax::Variable *Word, bool ByBit) {
  if ((!N.is(Form::Unary, "++") && !N.is(Form::Assignment, "+=")) ||
      !N.part(0).is(Form::Name) || !N.Is->isInteger() || names(N.part(0), Word))
    return false;
  return ByBit ? N.Parts.size() == 2 && isOperation(N.part(1), Word, "&", 1)
               : N.Parts.size() == 1 || isNumber(N.part(1), 1);
}

static void addSteps(const Syntax *N, std::vector<const Syntax *> &Into) {
  if (N && (N->is(Form::Block) || N->is(Form::Binary, ",")))
    for (const Syntax *Part : N->Parts)
      addSteps(Part, Into);
  else if (N && (!N->is(Form::Other) || !N->Parts.empty()))
    Into.push_back(N);
}

std::vector<Remedy> remediesForMissedIdiom(const Site &At) {
  const Syntax *Loop = At.loopAround(At.evidence().front());
  if (At.Seen.Form != Subkind::CountsOnes || !Loop || !Loop->Parts[1] ||
      Loop->Word == "do")
    return {};
  const Syntax &Test = Loop->part(1);
  const Syntax &Tested = Test.Parts.size() == 2 ? Test.part(0) : Test;
  const syntax::Variable *Word = Tested.Names;
  std::vector<const Syntax *> Steps;
  addSteps(Loop->Parts[3], Steps);
  addSteps(Loop->Parts[2], Steps);
  // A narrow word that is negative has more bits once it is promoted.
  if (!Word || Steps.size() != 2 || !Word->Of->isInteger() ||
      (Word->Of->is(syntax::Type::Sort::Signed) &&
       Word->Of->Bytes < sizeof(int)) ||
      (!names(Test, Word) && !isOperation(Test, Word, "!=", 0) &&
       !isOperation(Test, Word, ">", 0)))
    return {};
  for (unsigned Counting : {0, 1}) {
    const Syntax &Count = *Steps[Counting], &Other = *Steps[1 - Counting];
    bool Shifts = Counting == 0 && shiftsOut(Other, Word);
    if (!counts(Count, Word, Shifts) ||
        (!Shifts && !dropsLowestBit(Other, Word)))
      continue;
    // A template's word may be longer in another instance.
    StringRef Call = Word->Of->Bytes > sizeof(int) || Loop->In->IsInstance
                         ? "__popcll"
                         : "__popc";
    auto ExtendsNoSign = [](const Syntax &N) {
      return N.Is->is(syntax::Type::Sort::Unsigned) ||
             N.Is->Bytes >= sizeof(uint64_t);
    };
    if (Loop->In->RunsOnHost ||
        (Call == "__popcll" && !At.Code->inAllInstances(Tested, ExtendsNoSign)))
      return {};
    Editor Edits(*At.Code);
    // The count must come first, whichever step did.
    Edits.replace(Steps[0]->Text, text("{0} += {1}({2})", Count.part(0).Word,
                                       Call, Word->Name));
    Edits.replace(Steps[1]->Text, Word->Name + " = 0");
    return {{edit::CountBits(Call, At.Code->placeOf(*Loop)),
             Edits.take(),
             {&advice::CallBitIntrinsic},
             {reason::SourceGoesBitByBit()}}};
  }
  return {};
}

} // namespace gestell::fixes
