// Finds the code that a healthy run of a kernel does not execute. Each rule
// marks the arm of a branch; all that only such arms lead to is cold too.

#include "ColdPaths.h"

using namespace gestell;

namespace {

class ColdFinder {
public:
  ColdFinder(const Kernel &K, const ControlFlow &Flow, const DefUse &Values)
      : K(K), Flow(Flow), Values(Values), Seeds(Flow.blocks().size()),
        Effects(Flow.blocks().size()), Arms(Flow.blocks().size(), NoIndex),
        Reasons(K.Instructions.size(), ColdReason::Unreachable) {}
  std::vector<ColdReason> run();

private:
  void measureRegions();
  void seedFailures();
  bool seedArm(const Instruction &I, ColdReason Why);
  bool seedPrint(const Instruction &Call);
  void seedBranch(const Instruction &Branch);
  bool isHugeAngleTest(unsigned Inst, bool &TrueIfHuge) const;
  bool endsAngleReduction(const Instruction &I) const;
  void spread(unsigned Routine, ColdReason OfEntry);
  void markPrintArguments(const Instruction &Call);

  const Kernel &K;
  const ControlFlow &Flow;
  const DefUse &Values;
  std::vector<ColdReason> Seeds;
  /// For each block, the stores and products of the blocks that it dominates.
  std::vector<unsigned> Effects;
  /// For each block, the first block that runs exactly when it does; NoIndex if
  /// it always runs.
  std::vector<unsigned> Arms;
  std::vector<ColdReason> Reasons;
};

} // namespace

/// The maths library reduces an angle of this size or more the slow way.
constexpr double HugeAngle = 105615;

static bool isEffect(const Instruction &I) {
  return I.isTensor() ||
         (I.accessesMemory() && !I.isLoad() && I.space() != Space::Local);
}

static bool isPrint(const Instruction &I) { return I.Callee == "vprintf"; }

/// ptxas and libdevice name the routines for rare operands, and for a warp that
/// is not converged at a shuffle.
static bool isSlowRoutine(StringRef Name) {
  if (!Name.contains("__cuda_") && !Name.contains("__internal_"))
    return false;
  return Name.contains("slowpath") || Name.contains("mediumpath") ||
         Name.ends_with("_f64_full") || Name.starts_with("__cuda_sm70_");
}

void ColdFinder::measureRegions() {
  for (unsigned Index : llvm::reverse(Flow.order())) {
    const Block &B = Flow.block(Index);
    for (unsigned Inst : B.instructions())
      Effects[Index] += isEffect(K.Instructions[Inst]);
    if (B.Dominator != NoIndex)
      Effects[B.Dominator] += Effects[Index];
  }
  for (unsigned Index : Flow.order()) {
    unsigned Above = Flow.block(Index).Dominator;
    if (Above == NoIndex)
      continue;
    bool Follows =
        Flow.postDominates(Index, Above) && !Flow.block(Above).MayEnd;
    Arms[Index] = Follows ? Arms[Above] : Index;
  }
}

/// A block fails if it can reach a failure and no other end.
void ColdFinder::seedFailures() {
  auto Reaching = [&](bool Failure) {
    llvm::BitVector Reaches(Flow.blocks().size());
    SmallVector<unsigned> Work;
    for (unsigned Index : Flow.order()) {
      const Block &B = Flow.block(Index);
      if (B.MayEnd && K.Instructions[B.last()].isFailure() == Failure &&
          (!Failure || B.Successors.empty()))
        Work.push_back(Index);
    }
    while (!Work.empty()) {
      unsigned Index = Work.pop_back_val();
      if (!Reaches[Index])
        llvm::append_range(Work, Flow.block(Index).Predecessors);
      Reaches.set(Index);
    }
    return Reaches;
  };
  llvm::BitVector Fails = Reaching(/*Failure=*/true);
  Fails.reset(Reaching(/*Failure=*/false));
  for (unsigned Index : Fails.set_bits())
    Seeds[Index] = ColdReason::Failure;
}

/// Marks the arm that holds \p I, if that arm does no work of the kernel's.
bool ColdFinder::seedArm(const Instruction &I, ColdReason Why) {
  unsigned Arm = Arms[Flow.blockOf(I.index())];
  if (Arm == NoIndex || I.isPredicated() || Effects[Arm])
    return false;
  Seeds[Arm] = Why;
  return true;
}

/// An arm that prints may also set a flag, so long as the kernel's work lies
/// elsewhere.
bool ColdFinder::seedPrint(const Instruction &Call) {
  unsigned Arm = Arms[Flow.blockOf(Call.index())];
  unsigned Entry = Flow.entries()[Call.Routine + 1];
  if (Arm == NoIndex || (Effects[Arm] && 2 * Effects[Arm] > Effects[Entry]))
    return false;
  Seeds[Arm] = ColdReason::Print;
  return true;
}

bool ColdFinder::isHugeAngleTest(unsigned Inst, bool &TrueIfHuge) const {
  if (Inst == NoIndex)
    return false;
  const Instruction &I = K.Instructions[Inst];
  ArrayRef<Operand> Ops = I.sources();
  TrueIfHuge = I.has("GE") || I.has("GT") || I.has("GEU") || I.has("GTU");
  return I.is("FSETP") && I.has("AND") && Ops.size() == 3 && Ops[0].Absolute &&
         Ops[1].Real == HugeAngle && Ops[2].Base.isFixed();
}

/// The slow reduction ends by scaling a 64-bit integer to a float, through a
/// double. This finds it where its test was combined with another.
bool ColdFinder::endsAngleReduction(const Instruction &I) const {
  if (!I.is("I2F") || !I.has("F64") || !I.has("S64"))
    return false;
  unsigned Arm = Arms[Flow.blockOf(I.index())];
  if (Arm == NoIndex || Arm == Flow.blockOf(I.index()))
    return false;
  // Before it, the same arm skips an infinite angle and loops over 2/pi.
  const Block &First = Flow.block(Arm);
  return First.Successors.size() == 1 &&
         Flow.block(First.Successors[0]).Loop != First.Loop &&
         llvm::any_of(First.instructions(), [&](unsigned Inst) {
           const Instruction &Bit = K.Instructions[Inst];
           return Bit.is("LOP3") && Bit.Operands.size() > 2 &&
                  Bit.Operands[2].Value == 0x80000000;
         });
}

void ColdFinder::seedBranch(const Instruction &Branch) {
  const Block &B = Flow.block(Flow.blockOf(Branch.index()));
  if (B.Successors.size() != 2)
    return;
  bool TakenIsCold = Branch.has("DIV");
  if (!Branch.has("DIV") && !Branch.has("CONV")) {
    bool TrueIfHuge = false;
    if (!Branch.isPredicated() ||
        !isHugeAngleTest(Values.uniqueDefinition(Branch.index(), Branch.Guard),
                         TrueIfHuge))
      return;
    TakenIsCold = TrueIfHuge != Branch.GuardInverted;
  }
  unsigned Arm = B.Successors[TakenIsCold ? 0 : 1];
  if (Flow.block(Arm).Predecessors.size() == 1)
    Seeds[Arm] = ColdReason::SlowPath;
}

void ColdFinder::spread(unsigned Routine, ColdReason OfEntry) {
  // Taken in order, a block is hot if a hot block that came before leads to it.
  for (unsigned Index : Flow.orderOf(Routine)) {
    const Block &B = Flow.block(Index);
    ColdReason Why = B.Dominator == NoIndex ? OfEntry : ColdReason::Unreachable;
    for (unsigned From : B.Predecessors) {
      ColdReason Before = Reasons[Flow.block(From).last()];
      if (Before == ColdReason::None || Why == ColdReason::Unreachable)
        Why = Before;
    }
    if (Why == ColdReason::None)
      Why = Seeds[Index];
    for (unsigned Inst : B.instructions())
      Reasons[Inst] = Why;
  }
}

/// A printf that always runs is still no part of the kernel's work.
void ColdFinder::markPrintArguments(const Instruction &Call) {
  Reasons[Call.index()] = ColdReason::Print;
  unsigned First = Flow.block(Flow.blockOf(Call.index())).Begin;
  for (unsigned Inst = Call.index();
       Inst-- != First && !K.Instructions[Inst].isCall();) {
    const Instruction &I = K.Instructions[Inst];
    auto OnlyPrinted = [&] {
      SmallVector<unsigned, 4> Users = Values.users(Inst);
      return !Users.empty() && llvm::all_of(Users, [&](unsigned User) {
        return Reasons[User] == ColdReason::Print;
      });
    };
    if (I.isStore() ? I.space() == Space::Local && !I.IsSpill
                    : !isEffect(I) && OnlyPrinted())
      Reasons[Inst] = ColdReason::Print;
  }
}

std::vector<ColdReason> ColdFinder::run() {
  measureRegions();
  for (const Instruction &I : K.Instructions) {
    if (isPrint(I))
      seedPrint(I);
    else if ((I.isCall() && isSlowRoutine(I.Callee)) || endsAngleReduction(I))
      seedArm(I, ColdReason::SlowPath);
    else if (I.isBranch())
      seedBranch(I);
  }
  seedFailures();

  auto Finish = [&](unsigned Routine, ColdReason OfEntry) {
    spread(Routine, OfEntry);
    for (unsigned Index : Flow.orderOf(Routine)) {
      for (unsigned Inst : Flow.block(Index).instructions()) {
        const Instruction &I = K.Instructions[Inst];
        if (I.neverRuns())
          Reasons[Inst] = ColdReason::Unreachable;
        else if (Reasons[Inst] != ColdReason::None)
          continue;
        else if (isPrint(I))
          markPrintArguments(I);
        else if (I.isCall() && isSlowRoutine(I.Callee) &&
                 (I.isPredicated() || !I.Callee.starts_with("__cuda_sm70_")))
          Reasons[Inst] = ColdReason::SlowPath;
      }
    }
  };
  Finish(NoIndex, ColdReason::None);
  bool CallsIndirectly = llvm::any_of(K.Instructions, [](const Instruction &I) {
    return I.isCall() && I.Callee.empty();
  });
  for (unsigned Routine : Flow.routineOrder()) {
    ArrayRef<unsigned> Calls = Flow.callSites(Routine);
    ColdReason Why = Calls.empty() && CallsIndirectly ? ColdReason::None
                                                      : ColdReason::Unreachable;
    for (unsigned Call : Calls)
      if (Reasons[Call] == ColdReason::None || Why == ColdReason::Unreachable)
        Why = Reasons[Call];
    Finish(Routine, Why);
  }
  return std::move(Reasons);
}

std::vector<ColdReason> gestell::findColdPaths(const Kernel &K,
                                               const ControlFlow &Flow,
                                               const DefUse &Values) {
  if (K.Instructions.empty())
    return {};
  return ColdFinder(K, Flow, Values).run();
}
