// unfused-fma: a product that goes into an addition as two instructions, where
// one FMA would do. The product may reach the addition across blocks, through a
// select or out of a packed pair.

#include "Checks.h"
#include "Dataflow.h"
#include "SourceText.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

namespace {

/// Why fusing a pair would gain nothing or be wrong.
enum class Excuse : uint8_t { None, Rounded, Hoisted, Shared };

bool isOne(const Operand &Op) { return Op.isImmediate() && Op.Real == 1; }

/// Rounding toward a direction or saturating must be asked for.
bool isPlain(const Instruction &I) {
  return llvm::none_of(I.modifiers(), [](StringRef Modifier) {
    return llvm::is_contained(
        {"RZ", "RM", "RP", "SAT", "F32", "D2", "D4", "D8", "M2", "M4", "M8"},
        Modifier);
  });
}

// ptxas spells some half-precision products and sums as HFMA2.
bool isProduct(const Instruction &I) {
  ArrayRef<Operand> Sources = I.sources();
  if (Sources.size() < 2 || I.isMove() || !isPlain(I))
    return false;
  return I.isAny({"FMUL", "FMUL2", "DMUL", "HMUL2"}) ||
         (I.is("HFMA2") && Sources.back().isZero());
}

/// The operands that \p I adds, if it is a mere addition.
SmallVector<const Operand *, 2> addendsOf(const Instruction &I) {
  ArrayRef<Operand> Sources = I.sources();
  bool Adds =
      Sources.size() >= 2 && (I.isAny({"FADD", "FADD2", "DADD", "HADD2"}) ||
                              (I.is("HFMA2") && isOne(Sources[1])));
  if (!Adds || !isPlain(I) || Sources.front().isZero() ||
      Sources.back().isZero())
    return {};
  return {&Sources.front(), &Sources.back()};
}

bool carries(const Instruction &I) { return passesOn(I) || I.is("PRMT"); }

/// Whether \p Index is a step of something else that ptxas expanded.
bool isStepOfOther(const KernelFacts &Facts, unsigned Index) {
  const Instruction &I = Facts.instruction(Index);
  if (const Subroutine *Routine = Facts.kernel().routineOf(I))
    if (Routine->IsInternal)
      return true;
  if (I.IsLibrary && !comesFrom(I, "_rn"))
    return true;
  const PtxStatement *Statement = Facts.ptxOf(Index);
  return Statement && llvm::is_contained({"div", "rcp", "sqrt", "rsqrt", "ex2",
                                          "lg2", "sin", "cos", "tanh", "cvt"},
                                         Statement->Opcode);
}

bool asksForRounding(const KernelFacts &Facts, unsigned Index) {
  if (comesFrom(Facts.instruction(Index), "_rn"))
    return true;
  StringRef Code = codeOf(Facts, Index);
  return Code.contains("mul_rn") || Code.contains("add_rn") ||
         Code.contains("sub_rn") || Code.contains("2_rn(") ||
         Code.contains(".rn.");
}

Excuse excuseOf(const KernelFacts &Facts, unsigned Add, unsigned Product) {
  if (asksForRounding(Facts, Add) || asksForRounding(Facts, Product))
    return Excuse::Rounded;
  if (Facts.weight(Product) < Facts.weight(Add))
    return Excuse::Hoisted;
  bool Needed = false;
  walkForward(Facts, Product, [&](unsigned User) {
    const Instruction &I = Facts.instruction(User);
    Needed |= !carries(I) && addendsOf(I).empty();
    return carries(I);
  });
  return Needed ? Excuse::Shared : Excuse::None;
}

/// The product that \p Add could best absorb, or NoIndex.
std::pair<unsigned, Excuse> productOf(const KernelFacts &Facts,
                                      const Instruction &Add) {
  std::pair<unsigned, Excuse> Best = {NoIndex, Excuse::Shared};
  for (const Operand *Addend : addendsOf(Add)) {
    if (!Addend->isRegister() || Addend->Absolute)
      continue;
    SmallVector<unsigned, 2> Products;
    unsigned Sources = 0;
    walkBack(Facts, valuesOf(Facts, Add.index(), *Addend), [&](unsigned Index) {
      const Instruction &I = Facts.instruction(Index);
      Sources += !carries(I);
      if (isProduct(I) && I.category() == Add.category() &&
          runs(Facts, Index) && !isStepOfOther(Facts, Index))
        Products.push_back(Index);
      return carries(I);
    });
    // Each costs a walk, and a long run of guarded writes can bring dozens.
    constexpr size_t Nearest = 4;
    for (unsigned Product : ArrayRef(Products).take_front(Nearest)) {
      Excuse Why = excuseOf(Facts, Add.index(), Product);
      // The first value of a running sum is no term of it.
      if (Why == Excuse::Hoisted && Sources > 1)
        continue;
      if (Best.first == NoIndex || Why < Best.second)
        Best = {Product, Why};
    }
  }
  return Best;
}

void describe(const KernelFacts &Facts, Observation &Seen, Excuse Why) {
  unsigned Loop = Seen.Found.Loop.value_or(NoIndex);
  size_t Pairs = llvm::count_if(Seen.Groups, [&](const Group &Pair) {
    return Facts.loopOf(Pair.front()) == Loop;
  });
  const Group &First = Seen.Groups.front();
  Seen.Found.Message = render(finding::Unfused(
      Pairs, Facts.instruction(First[0]).Opcode, Pairs == 1,
      Facts.instruction(First[1]).Opcode, eachTrip(Facts, Seen), int(Why)));
  Seen.Found.Metrics["pairs"] = Seen.Groups.size();
  Seen.Advice = {Why == Excuse::Rounded ? advice::AllowRounding()
                 : Why == Excuse::None  ? advice::FuseByName()
                                        : advice::FusingSavesNothing()};
}

/// Whether the pairs cost enough. \p Total is the share of all that could fuse.
bool matters(const KernelFacts &Facts, const Observation &Seen, double Total) {
  constexpr double MinOwnShare = 0.05;
  constexpr double MinShareIfBusy = 0.1;
  constexpr double MinShareIfStreaming = 0.3;
  constexpr unsigned MinStraightPairs = 16;
  unsigned Add = Seen.Groups.front()[0];
  unsigned Product = Seen.Groups.front()[1];
  // With no source to read, a pair in one block may well be __fmul_rn.
  if (Facts.sourceText(Add).empty() &&
      Facts.flow().blockOf(Add) == Facts.flow().blockOf(Product))
    return false;
  if (!isSubstantial(Facts, Seen, MinOwnShare) ||
      (!isInHotLoop(Facts, Add) && Seen.Groups.size() < MinStraightPairs))
    return false;
  std::optional<TripCost> Trip = estimateOf(Facts).tripOf(Facts.loopOf(Add));
  bool Streams = Trip && Trip->Limit >= Bottleneck::L1;
  return Total >= (Streams ? MinShareIfStreaming : MinShareIfBusy);
}

} // namespace

void checkUnfusedFma(const KernelFacts &Facts, std::vector<Observation> &Out) {
  std::map<Excuse, Occurrences> Pairs;
  for (const Instruction &I : Facts.instructions()) {
    if (addendsOf(I).empty() || !runs(Facts, I.index()) ||
        isStepOfOther(Facts, I.index()))
      continue;
    if (auto [Product, Why] = productOf(Facts, I); Product != NoIndex)
      Pairs[Why].push_back({I.index(), Product});
  }
  for (auto &[Why, All] : Pairs) {
    double Total = shareOf(Facts, instructionsOf(All));
    for (Occurrences &Cause : foldByPlaceAndFlow(Facts, std::move(All), 1)) {
      Observation Seen = observe(Facts, Kind::UnfusedFma, std::move(Cause));
      describe(Facts, Seen, Why);
      WhatIf Cure;
      for (const Group &Pair : Seen.Groups)
        Cure.scale(Pair[1], Why == Excuse::None ? 0 : 1);
      grade(Facts, Seen,
            evidence(false, Why == Excuse::None && matters(Facts, Seen, Total)),
            std::move(Cure));
      Out.push_back(std::move(Seen));
    }
  }
}

} // namespace gestell
