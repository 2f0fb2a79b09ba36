// Finds the values that a loop carries and the comparisons that end it.

#include "LoopProgress.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;
using namespace gestell::lanes;

LoopProgress::LoopProgress(const KernelFacts &Facts, const Dependences &Flow,
                           Interpreter &Machine, unsigned LoopIndex,
                           std::map<unsigned, LaneWords> &Margins) {
  const ControlFlow &Graph = Facts.flow();
  const DefUse &Values = Facts.defUse();
  const Loop &L = Graph.loops()[LoopIndex];
  for (unsigned Merge : Values.merges(L.Header))
    if (llvm::any_of(Values.definitions(Merge), [&](unsigned Inst) {
          return Flow.isNeeded(Inst) && Graph.loopHas(LoopIndex, Inst);
        })) {
      RegisterValue &Value = Machine[Values.value(Merge).Register];
      Registers.push_back(
          {&Value, Values.value(Merge).Register.isUniform(), {&Value.Lanes}});
    }

  llvm::SmallSetVector<unsigned, 8> Deciding;
  for (unsigned Index : L.Exiting) {
    const Block &B = Graph.block(Index);
    if (onlyWarmSuccessor(Facts, B) != NoIndex || Facts.isCold(B.last()))
      continue;
    Deciding.insert(B.last());
    for (unsigned Successor : B.Successors)
      if (!Graph.loopHasBlock(LoopIndex, Successor))
        Exit = Successor;
  }
  for (size_t Next = 0; Next != Deciding.size(); ++Next) {
    const Instruction &I = Facts.instruction(Deciding[Next]);
    if (Machine.isComparison(I.index())) {
      Machine.watch(I.index(), &Margins[I.index()]);
      Exits.push_back({&Margins[I.index()]});
    } else if (I.pipe() != Pipe::Control &&
               I.category() != Category::Predicate) {
      HasOtherExits = true;
    }
    for (Reg R : I.Uses)
      if (R.isPredicate())
        for (unsigned Inst : Values.definitions(I.index(), R))
          if (Graph.loopHas(LoopIndex, Inst))
            Deciding.insert(Inst);
  }
}

void LoopProgress::noteTrip() {
  auto Note = [](History &H) { H.Past = {H.Past[1], H.Past[2], *H.Now}; };
  for (Carried &Register : Registers)
    Note(Register.Seen);
  llvm::for_each(Exits, Note);
  ++Noted;
}

bool LoopProgress::History::isLinear(LaneMask Lanes) const {
  for (; Lanes; Lanes &= Lanes - 1)
    if (unsigned Lane = llvm::countr_zero(Lanes);
        uint32_t(step(Lane)) != Past[1][Lane] - Past[0][Lane])
      return false;
  return true;
}

bool LoopProgress::isStuck(LaneMask Lanes) const {
  // A counter that was spilled shows only in the comparison.
  for (; Lanes; Lanes &= Lanes - 1) {
    auto Moves = [&](const History &H) {
      return H.step(llvm::countr_zero(Lanes)) != 0;
    };
    if (llvm::any_of(Exits, Moves) ||
        llvm::any_of(Registers,
                     [&](const Carried &R) { return Moves(R.Seen); }))
      return false;
  }
  return Noted >= 2;
}

bool LoopProgress::isCounted(LaneMask Lanes) const {
  return !HasOtherExits && llvm::all_of(Exits, [&](const History &H) {
    return H.isLinear(Lanes);
  });
}

std::optional<LaneWords> LoopProgress::tripsLeft(LaneMask Lanes) const {
  LaneWords Least = {};
  LaneMask Ending = 0;
  for (const History &Margin : Exits) {
    if (Noted < Margin.Past.size() || !Margin.isLinear(Lanes))
      continue;
    for (LaneMask Rest = Lanes; Rest; Rest &= Rest - 1) {
      unsigned Lane = llvm::countr_zero(Rest);
      int64_t Left = int32_t(Margin.Past[2][Lane]);
      int64_t Step = Margin.step(Lane);
      if (Step == 0 || Left * Step > 0)
        continue;
      auto Trips = uint32_t(-Left / Step);
      Least[Lane] = Ending >> Lane & 1 ? std::min(Least[Lane], Trips) : Trips;
      Ending |= LaneMask(1) << Lane;
    }
  }
  return Ending ? std::optional(Least) : std::nullopt;
}

void LoopProgress::learnSteps(LaneMask Lanes) {
  assert(Noted >= 3 && "it takes three values to see a line");
  for (Carried &Register : Registers) {
    Register.Step.reset();
    if (!Register.Seen.isLinear(Lanes))
      continue;
    Register.Step.emplace();
    for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
      (*Register.Step)[Lane] = Register.Seen.step(Lane);
  }
}

void LoopProgress::skip(uint64_t Trips, LaneMask Lanes) {
  for (Carried &Register : Registers) {
    if (!Register.Step)
      continue;
    // A uniform register has one value for the lanes that have left, too.
    RegisterValue &Value = *Register.Value;
    bool Together = Register.IsUniform || (Lanes == AllLanes && Value.Same &&
                                           llvm::all_equal(*Register.Step));
    for (LaneMask Rest = Together ? AllLanes : Lanes; Rest; Rest &= Rest - 1)
      Value.Lanes[llvm::countr_zero(Rest)] +=
          uint32_t(Trips) * (*Register.Step)[llvm::countr_zero(Rest)];
    Value.Same = Together;
  }
  restart();
}
