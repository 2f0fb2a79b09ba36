// redundant-move: copies from register to register that fill a loop or the body
// of a kernel. A move under a predicate chooses a value, and is not counted.

#include "Checks.h"
#include "Dataflow.h"

namespace gestell {

namespace {

/// Why a value must be in another register.
enum class Purpose : uint8_t { Other, Rotation, Vector, Argument };

bool copiesRegister(const Instruction &I) {
  const Operand *From = I.movedOperand();
  return From && From->isRegister() && From->Base.isGeneral() &&
         From->Base.isVariable() && !I.isPredicated() && !I.IsLibrary;
}

Purpose purposeOf(const KernelFacts &Facts, unsigned Move) {
  Purpose Found = Purpose::Other;
  walkForward(Facts, Move, [&](unsigned User) {
    const Instruction &I = Facts.instruction(User);
    if (I.isCall() || I.isReturn())
      Found = Purpose::Argument;
    else if (I.isTensor() || (I.isStore() && I.accessBytes() > 4))
      Found = std::max(Found, Purpose::Vector);
    return false;
  });
  unsigned Loop = Facts.loopOf(Move);
  if (Found != Purpose::Other || Loop == NoIndex)
    return Found;
  const DefUse &Values = Facts.defUse();
  for (unsigned Value : Values.writes(Move))
    for (unsigned Next : Values.value(Value).FlowsInto)
      if (Values.value(Next).Block == Facts.loops()[Loop].Header)
        return Purpose::Rotation;
  return Found;
}

void describe(const KernelFacts &Facts, Observation &Seen, Purpose Why,
              size_t Among) {
  size_t Moves = Seen.Groups.front().size();
  Seen.Found.Message =
      render(finding::OnlyCopy(Moves, Among, eachTrip(Facts, Seen), int(Why)));
  Seen.Found.Metrics = {{"moves", Moves}, {"instructions", Among}};
  Seen.Advice = {Why == Purpose::Rotation ? advice::UnrollRotation()
                 : Why == Purpose::Vector ? advice::KeepOperandOrder()
                                          : advice::OneVariable()};
}

void examineRegion(const KernelFacts &Facts, unsigned Loop,
                   std::vector<Observation> &Out) {
  constexpr unsigned MinMovesInLoop = 3;
  constexpr unsigned MinMovesToWarn = 6;
  constexpr double MinShareToNote = 0.12;
  constexpr double MinShareToWarn = 0.35;
  std::vector<unsigned> Body = ownInstructions(Facts, Loop);
  Group Moves;
  std::map<Purpose, unsigned> Purposes;
  for (unsigned Index : Body) {
    if (!copiesRegister(Facts.instruction(Index)) ||
        Facts.anchorOf(Index) != Index)
      continue;
    if (Purpose Why = purposeOf(Facts, Index); Why != Purpose::Argument) {
      Moves.push_back(Index);
      ++Purposes[Why];
    }
  }
  if (Moves.size() < (Loop == NoIndex ? 2 : 1) * MinMovesInLoop ||
      Moves.size() < MinShareToNote * Body.size() || !isHot(Facts, Moves[0]))
    return;
  // Moves on the sides of a branch choose a value, as predicated ones do.
  size_t Always = llvm::count_if(Moves, [&](unsigned Index) {
    return Loop != NoIndex && runsInEachTrip(Facts, Index, Loop);
  });
  leadWithBusiestLine(Facts, Moves);
  Observation Seen = observe(Facts, Kind::RedundantMove, {Moves});
  describe(Facts, Seen, llvm::max_element(Purposes, llvm::less_second())->first,
           Body.size());
  grade(Facts, Seen,
        Always >= MinMovesToWarn && Always >= MinShareToWarn * Body.size() &&
            isSubstantial(Facts, Seen, MinShareToNote));
  Out.push_back(std::move(Seen));
}

} // namespace

void checkRedundantMove(const KernelFacts &Facts,
                        std::vector<Observation> &Out) {
  for (unsigned Loop : mainLoops(Facts))
    examineRegion(Facts, Loop, Out);
  examineRegion(Facts, NoIndex, Out);
}

} // namespace gestell
