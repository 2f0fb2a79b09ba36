// reconvergence: before a shuffle or a vote, ptxas makes sure that the lanes
// which it names are together. Where it cannot prove that, it tests for it at
// run time, and for a mask that differs between lanes it compares the masks.

#include "Checks.h"
#include "Dataflow.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

/// \p Test, and the exchanges between lanes that only prepare it.
static Group withPreparation(const KernelFacts &Facts, unsigned Test) {
  const DefUse &Values = Facts.defUse();
  Group Members = {Test};
  for (size_t Next = 0; Next != Members.size(); ++Next) {
    const Instruction &I = Facts.instruction(Members[Next]);
    if (I.category() == Category::Warp)
      continue;
    for (Reg Input : I.Uses)
      if (unsigned From = Values.uniqueDefinition(I.index(), Input);
          From != NoIndex && !llvm::is_contained(Members, From) &&
          Facts.flow().blockOf(From) == Facts.flow().blockOf(Test) &&
          (Input.isPredicate() ||
           Facts.instruction(From).isAny({"MATCH", "REDUX", "VOTE", "VOTEU"})))
        Members.push_back(From);
  }
  return Members;
}

static bool bringsTogether(const KernelFacts &Facts, const Instruction &I) {
  if (I.isBranch())
    return I.has("DIV") || I.has("CONV");
  const PtxStatement *Statement = Facts.ptxOf(I.index());
  return I.is("WARPSYNC") && Statement &&
         (Statement->is("shfl") || Statement->is("vote"));
}

void checkReconvergence(const KernelFacts &Facts,
                        std::vector<Observation> &Out) {
  constexpr double LeastForNote = 0.02;
  std::map<Subkind, Occurrences> ByForm;
  for (const Instruction &I : Facts.instructions()) {
    if (!bringsTogether(Facts, I) || !isHot(Facts, I.index()) ||
        Facts.lanes().activeLanes(I.index()) != AllLanes)
      continue;
    Group Members = withPreparation(Facts, I.index());
    bool Varies = llvm::any_of(Members,
                               [&](unsigned Index) {
                                 return Facts.instruction(Index).is("MATCH");
                               }) ||
                  (I.is("WARPSYNC") &&
                   llvm::any_of(inputsOf(Facts, I.index()), [&](unsigned Mask) {
                     return !Facts.defUse().constant(Mask);
                   }));
    ByForm[Varies ? Subkind::VaryingMask : Subkind::Plain].push_back(
        std::move(Members));
  }
  for (auto &[Form, All] : ByForm) {
    Observation Seen =
        observe(Facts, Kind::Reconvergence, std::move(All), Form);
    bool Varies = Form == Subkind::VaryingMask;
    unsigned Count = countPerTrip(Facts, Seen);
    Seen.Found.Message =
        render(finding::Reconverges(Count, eachTrip(Facts, Seen), Varies));
    Seen.Found.Metrics["instructions"] = Count;
    Seen.Advice = {Varies ? advice::FullMask() : advice::ShareWarpIndex()};
    grade(Facts, Seen, Evidence::Sound,
          WhatIf().remove(instructionsOf(Seen.Groups)));
    if (Seen.Found.Cost >= LeastForNote)
      Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
