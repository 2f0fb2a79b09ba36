// slow-div: a division by a run-time integer, or an exact floating division.
// Nearly every kernel has one somewhere, so it warns only where divisions are
// much of the work.

#include "Division.h"
#include "gestell/Analysis/Lanes.h"
#include <set>

namespace gestell {

namespace {

/// The instructions that a thread can issue while memory serves it one byte. An
/// H100 issues 900 billion warp instructions a second against 3 TB, and integer
/// ones at half that rate.
constexpr double InstructionsPerByte = 6;

/// What a loop, or for NoIndex the code outside loops, does in one pass. The
/// subroutine of a 64-bit division is left out: small operands go round it.
struct Pass {
  double Instructions = 0;
  double Dividing = 0;
  double Bytes = 0;

  bool outrunsMemory() const {
    return Instructions > InstructionsPerByte * Bytes;
  }
};

Pass passOf(const KernelFacts &Facts, unsigned Loop,
            ArrayRef<unsigned> Dividing) {
  Pass Found;
  for (unsigned Index : ownInstructions(Facts, Loop)) {
    const Instruction &I = Facts.instruction(Index);
    Found.Instructions += Facts.anchorOf(Index) == Index;
    Found.Dividing += llvm::binary_search(Dividing, Index);
    if (I.space() == Space::Global || I.space() == Space::Generic)
      Found.Bytes += I.accessBytes();
  }
  return Found;
}

/// Whether a select keeps or drops the quotient, by a condition that the whole
/// warp shares. A branch would then skip the division at no cost.
bool isSelectedByWarp(const KernelFacts &Facts, const Division &D) {
  bool Selected = false;
  for (unsigned Index : D.Instructions)
    for (unsigned User : Facts.defUse().users(Index)) {
      const Instruction &I = Facts.instruction(User);
      if (llvm::is_contained(D.Instructions, User) || Facts.isCold(User))
        continue;
      if (!I.isAny({"FSEL", "SEL"}))
        return false;
      for (unsigned Test :
           Facts.defUse().definitions(User, I.Operands.back().Base))
        if (Facts.lanes().value(Test) != Uniformity::Uniform)
          return false;
      Selected = true;
    }
  return Selected;
}

/// \p Total is the share of all the kernel's divisions of this form.
bool matters(const KernelFacts &Facts, const Observation &Seen,
             const Division &First, double Total, const Pass &Here) {
  constexpr double MinOwnShare = 0.08;
  constexpr double MinLoopShare = 0.2;
  constexpr double MinBulkShare = 0.4;
  // Doubles have no faster division, and were chosen for their precision.
  constexpr unsigned Wide = 64;
  if (!isSubstantial(Facts, Seen, MinOwnShare) ||
      (First.IsFloat && First.Bits == Wide && !First.HasSteadyDivisor))
    return false;
  unsigned Leader = First.Instructions.front();
  unsigned Loop = Facts.loopOf(Leader);
  // A grid-stride loop streams, as a kernel with no loop does.
  if (!isInHotLoop(Facts, Leader) ||
      (Loop != NoIndex && isGridStride(Facts, Loop)))
    return Here.Dividing >= MinBulkShare * Here.Instructions &&
           Here.outrunsMemory();
  if (Total >= MinLoopShare && isSelectedByWarp(Facts, First))
    return true;
  // Dividing overlaps with the waits of a loop that goes to global memory.
  if (!First.IsFloat)
    return Here.Bytes > 0 ? Here.Dividing >= MinBulkShare * Here.Instructions
                          : Total >= MinLoopShare;
  // Only a steady floating divisor has a cure that keeps full precision.
  return Total >= (First.HasSteadyDivisor ? MinLoopShare : MinBulkShare) &&
         Here.outrunsMemory();
}

Message adviseOnDivision(const Division &D) {
  constexpr unsigned Wide = 64;
  if (D.IsFloat && D.HasSteadyDivisor)
    return advice::Reciprocal();
  if (D.IsFloat)
    return D.Bits == Wide ? advice::FewerDoubleDivisions()
                          : advice::FastDivision();
  return D.Bits == Wide ? advice::NarrowDivision() : advice::ConstantDivisor();
}

/// Divisions of one chain fold, but not those of 64 bits with the others. Such
/// a division has a 32-bit one on its line, for small operands.
std::vector<Occurrences>
foldByWidth(const KernelFacts &Facts, Occurrences All,
            const DenseMap<unsigned, const Division *> &ByLeader) {
  // A remainder is a product and a difference away from its quotient.
  constexpr unsigned Hops = 3, Wide = 64;
  auto LineOf = [&](const Group &Members) {
    const Frame *Place = Facts.sourceOf(Members.front());
    return Place ? std::pair(StringRef(Place->File), Place->Line)
                 : std::pair(StringRef(), 0U);
  };
  std::set<std::pair<StringRef, unsigned>> WideLines;
  for (const Group &Members : All)
    if (ByLeader.lookup(Members.front())->Bits == Wide)
      WideLines.insert(LineOf(Members));
  std::array<Occurrences, 2> ByWidth;
  for (Group &Members : All)
    ByWidth[WideLines.count(LineOf(Members))].push_back(std::move(Members));
  std::vector<Occurrences> Causes;
  for (Occurrences &Part : ByWidth)
    llvm::append_range(Causes,
                       foldByPlaceAndFlow(Facts, std::move(Part), Hops));
  return Causes;
}

void describe(const KernelFacts &Facts, Observation &Seen, const Division &D) {
  constexpr unsigned Wide = 64;
  Message What = D.IsFloat ? finding::FloatDivision(D.Bits == Wide)
                           : finding::IntegerDivision(D.Bits);
  bool Calls = llvm::any_of(instructionsOf(Seen.Groups), [&](unsigned Index) {
    return Facts.instruction(Index).isCall();
  });
  Finding &Found = Seen.Found;
  unsigned Count = countPerTrip(Facts, Seen);
  Found.Message =
      render(finding::DivisionTakes(What, Count, Calls, eachTrip(Facts, Seen),
                                    percent(shareOf(Facts, Seen))));
  Found.Metrics = {{"instructions", Count}, {"bits", D.Bits}};
  Seen.Advice = {adviseOnDivision(D)};
}

} // namespace

void checkSlowDiv(const KernelFacts &Facts, std::vector<Observation> &Out) {
  std::vector<Division> Divisions = findDivisions(Facts);
  if (Divisions.empty())
    return;
  std::map<Subkind, Occurrences> ByForm;
  DenseMap<unsigned, const Division *> ByLeader;
  for (const Division &D : Divisions) {
    ByForm[D.IsFloat ? Subkind::FloatDivision : Subkind::IntegerDivision]
        .push_back(D.Instructions);
    ByLeader[D.Instructions.front()] = &D;
  }
  for (auto &[Form, All] : ByForm) {
    std::vector<unsigned> Dividing = instructionsOf(All);
    double Total = shareOf(Facts, Dividing);
    std::map<unsigned, Pass> Passes;
    for (Occurrences &Cause : foldByWidth(Facts, std::move(All), ByLeader)) {
      Division First = *ByLeader[Cause.front().front()];
      for (const Group &Members : Cause)
        First.Bits = std::max(First.Bits, ByLeader[Members.front()]->Bits);
      Observation Seen = observe(Facts, Kind::SlowDiv, std::move(Cause), Form);
      describe(Facts, Seen, First);
      auto [Here, IsNew] =
          Passes.try_emplace(Seen.Found.Loop.value_or(NoIndex));
      if (IsNew)
        Here->second = passOf(Facts, Here->first, Dividing);
      // A multiplication and a shift or two take its place.
      constexpr double Kept = 0.2;
      bool Matters = matters(Facts, Seen, First, Total, Here->second);
      bool IsSound =
          isLaunchKnown(Facts) && (!First.IsFloat || First.HasSteadyDivisor);
      // An index for global memory is mostly divided in that memory's shadow.
      // Only the estimate can tell, and not from made-up data.
      if (!First.IsFloat && Here->second.Bytes > 0 &&
          std::exchange(Matters, false))
        IsSound |= !estimateOf(Facts).isUnsure();
      grade(Facts, Seen, evidence(IsSound, Matters),
            WhatIf().scale(instructionsOf(Seen.Groups), Kept));
      Out.push_back(std::move(Seen));
    }
  }
}

} // namespace gestell
