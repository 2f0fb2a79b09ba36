// conversion: conversions that the code could do without. They run in the unit
// for transcendentals, at an eighth of the rate of an addition.

#include "Checks.h"
#include "Dataflow.h"

namespace gestell {

/// The one that the source asks for, and no step of a division or of a library.
static bool isConversion(const KernelFacts &Facts, const Instruction &I) {
  if (!I.isAny({"I2F", "I2FP", "F2I"}) || I.IsLibrary || I.has("RP") ||
      !runs(Facts, I.index()) || Facts.anchorOf(I.index()) != I.index())
    return false;
  const PtxStatement *Statement = Facts.ptxOf(I.index());
  return !Statement || Statement->is("cvt");
}

/// The form in which \p I is needless, with the instructions that would go.
static std::pair<Subkind, Group> formOf(const KernelFacts &Facts,
                                        const Instruction &I) {
  const DefUse &Values = Facts.defUse();
  Reg Input = I.lastOperand().isRegister() ? I.lastOperand().Base : Reg();
  if (!Input.isVariable())
    return {};
  if (unsigned From = Values.uniqueDefinition(I.index(), Input);
      From != NoIndex && isConversion(Facts, Facts.instruction(From)) &&
      Facts.instruction(From).is("F2I") != I.is("F2I") &&
      Values.users(From).size() == 1)
    return {Subkind::RoundTrip, {I.index(), From}};
  if (!I.is("I2F"))
    return {};
  if (I.has("S8") || I.has("U8") || I.has("S16") || I.has("U16"))
    return {Subkind::SmallIntegers, {I.index()}};
  if (unsigned Loop = Facts.loopOf(I.index());
      Loop != NoIndex &&
      stepOf(Facts, Values.valueRead(I.index(), Input), Loop).value_or(0) != 0)
    return {Subkind::ConvertedCounter, {I.index()}};
  return {};
}

void checkConversion(const KernelFacts &Facts, std::vector<Observation> &Out) {
  // What takes their place is not free, and is more code for the author.
  constexpr double CostLeft = 0.5, LeastGain = 2 * WorthAWarning;
  // One alone is not worth a word, unless it is worth a warning.
  constexpr unsigned LeastForNote = 4;
  std::map<Subkind, Occurrences> ByForm;
  for (const Instruction &I : Facts.instructions())
    if (isConversion(Facts, I) && isHot(Facts, I.index()))
      if (auto [Form, Members] = formOf(Facts, I); !Members.empty())
        ByForm[Form].push_back(std::move(Members));
  for (auto &[Form, All] : ByForm) {
    double Gain =
        estimateOf(Facts).gain(WhatIf().scale(instructionsOf(All), CostLeft));
    for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
      Observation Seen =
          observe(Facts, Kind::Conversion, std::move(Cause), Form);
      unsigned Count = countPerTrip(Facts, Seen);
      if (Gain < LeastGain && Count < LeastForNote)
        continue;
      int Which = int(Form) - int(Subkind::RoundTrip);
      Seen.Found.Message =
          render(finding::Conversions(Count, Which, eachTrip(Facts, Seen)));
      Seen.Found.Metrics["conversions"] = Count;
      Seen.Advice = {Form == Subkind::RoundTrip       ? advice::StayInOneType()
                     : Form == Subkind::SmallIntegers ? advice::ConvertByBits()
                                                      : advice::FloatCounter()};
      grade(Facts, Seen, evidence(Gain >= LeastGain, false),
            WhatIf().scale(instructionsOf(Seen.Groups), CostLeft));
      Out.push_back(std::move(Seen));
    }
  }
}

} // namespace gestell
