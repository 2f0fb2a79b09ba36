// Computes each fact about a kernel when it is first asked for.

#include "gestell/Analysis/KernelFacts.h"
#include "ColdPaths.h"
#include "LoopShape.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Analysis/Lanes.h"

using namespace gestell;

namespace {

/// How often each part of a kernel is expected to run.
struct Weights {
  std::vector<double> OfInstruction;
  std::vector<LoopFacts> OfLoop;
  std::vector<std::unique_ptr<Frame>> Statements;
  /// For each of ptxas's routines, the call that stands for it.
  std::vector<unsigned> Anchors;
  double Total = 0;
  unsigned HottestLoop = NoIndex;
};

} // namespace

struct KernelFacts::Cache {
  std::optional<ControlFlow> Flow;
  std::optional<Liveness> Live;
  std::optional<DefUse> Values;
  std::optional<std::vector<ColdReason>> Cold;
  std::optional<Weights> Weighed;
  std::optional<LaneAnalysis> Lanes;
  std::optional<Execution> Executed;
  std::map<const void *, std::shared_ptr<const void>> Derived;
  std::optional<Occupancy> Fit;
  std::map<unsigned, Schedule> Schedules;
  std::optional<Expansion> Expanded;

  const Weights &weights(const KernelFacts &Facts);
};

static void weighRoutine(const KernelFacts &Facts, unsigned Routine,
                         double Entered, ArrayRef<double> TripsAround,
                         Weights &W) {
  const ControlFlow &Flow = Facts.flow();
  for (unsigned Index : Flow.orderOf(Routine)) {
    const Block &B = Flow.block(Index);
    double Weight = Entered * (B.Loop == NoIndex ? 1 : TripsAround[B.Loop]);
    for (unsigned Inst : B.instructions()) {
      W.OfInstruction[Inst] = Facts.isCold(Inst) ? 0 : Weight;
      W.Total += W.OfInstruction[Inst];
    }
  }
}

static void rankLoops(const KernelFacts &Facts, Weights &W) {
  constexpr double FairShare = 0.1;
  ArrayRef<Loop> Loops = Facts.loops();
  std::vector<double> Own(Loops.size());
  for (auto [Inst, Weight] : llvm::enumerate(W.OfInstruction))
    if (Facts.loopOf(Inst) != NoIndex)
      Own[Facts.loopOf(Inst)] += Weight;
  std::vector<double> Whole = Own;
  for (size_t Index = Loops.size(); Index-- != 0;) {
    if (Loops[Index].Parent != NoIndex)
      Whole[Loops[Index].Parent] += Whole[Index];
    LoopFacts &L = W.OfLoop[Index];
    L.Weight = W.OfInstruction[Facts.flow().block(Loops[Index].Header).last()];
    L.Hot = Whole[Index] > 0 && Whole[Index] >= FairShare * W.Total;
    if (L.Hot && (W.HottestLoop == NoIndex || Own[Index] >= Own[W.HottestLoop]))
      W.HottestLoop = Index;
  }
}

static double tripsOf(const KernelFacts &Facts, unsigned LoopIndex,
                      const LoopShape &Shape) {
  const Execution &Run = Facts.execution();
  if (Run.Trips[LoopIndex] > 0 &&
      (!Run.TripsAreGuessed[LoopIndex] ||
       llvm::is_contained(Run.PollingLoops, LoopIndex)))
    return Run.Trips[LoopIndex];
  return Shape.LikelyTrips.value_or(Execution::FewTrips);
}

const Weights &KernelFacts::Cache::weights(const KernelFacts &Facts) {
  if (Weighed)
    return *Weighed;
  // Deep nests stay finite, so that shares of the total mean something.
  constexpr double Heaviest = 1e30;
  const Kernel &K = Facts.kernel();
  Weights W;
  W.OfInstruction.resize(K.Instructions.size());
  W.Anchors.assign(K.Subroutines.size(), NoIndex);
  if (K.Instructions.empty())
    return Weighed.emplace(std::move(W));

  std::vector<double> TripsAround;
  for (auto [Index, L] : llvm::enumerate(Facts.loops())) {
    LoopShape Shape = findLoopShape(Facts, Index);
    W.Statements.push_back(Shape.Source ? std::make_unique<Frame>(*Shape.Source)
                                        : nullptr);
    W.OfLoop.push_back({W.Statements.back().get(), Shape.Trips, Shape.Unroll});
    double Outer = L.Parent == NoIndex ? 1 : TripsAround[L.Parent];
    TripsAround.push_back(
        std::min(Outer * tripsOf(Facts, Index, Shape), Heaviest));
  }
  weighRoutine(Facts, NoIndex, 1, TripsAround, W);
  for (unsigned Routine : Facts.flow().routineOrder()) {
    double Entered = 0;
    unsigned Chosen = NoIndex;
    for (unsigned Call : Facts.callSites(Routine)) {
      Entered += W.OfInstruction[Call];
      if (Chosen == NoIndex || W.OfInstruction[Call] > W.OfInstruction[Chosen])
        Chosen = Call;
    }
    // With no direct call, it is hot only if an indirect one may reach it.
    weighRoutine(Facts, Routine,
                 Chosen == NoIndex ? 1 : std::min(Entered, Heaviest),
                 TripsAround, W);
    if (Chosen == NoIndex || !K.Subroutines[Routine].IsInternal)
      continue;
    unsigned Caller = K.Instructions[Chosen].Routine;
    bool Nested = Caller != NoIndex && W.Anchors[Caller] != NoIndex;
    W.Anchors[Routine] = Nested ? W.Anchors[Caller] : Chosen;
  }
  rankLoops(Facts, W);
  return Weighed.emplace(std::move(W));
}

static Launch completeLaunch(Launch Shape, const Kernel &K) {
  constexpr unsigned UsualThreads = 256;
  if (Shape.Block)
    return Shape;
  Shape.BlockFrom =
      K.RequiredThreads ? LaunchSource::Kernel : LaunchSource::Assumed;
  Shape.Block = K.RequiredThreads ? K.RequiredThreads : K.MaxThreads;
  if (!Shape.threads())
    Shape.Block = Dim3{UsualThreads, 1, 1};
  return Shape;
}

KernelFacts::KernelFacts(const Kernel &K, const Launch &Shape,
                         const PtxModule *Ptx, const SourceFiles *Sources)
    : K(K), Shape(completeLaunch(Shape, K)), Ptx(Ptx), Sources(Sources),
      Known(std::make_unique<Cache>()) {
  if (K.Registers)
    Known->Fit = computeOccupancy(
        K.Target,
        {launch().threads(), *K.Registers,
         uint64_t(K.SharedBytes) + launch().DynamicShared, K.Barriers});
}

KernelFacts::~KernelFacts() = default;

const ControlFlow &KernelFacts::flow() const {
  return Known->Flow ? *Known->Flow : Known->Flow.emplace(K);
}

const Liveness &KernelFacts::liveness() const {
  return Known->Live ? *Known->Live : Known->Live.emplace(K, flow());
}

const DefUse &KernelFacts::defUse() const {
  return Known->Values ? *Known->Values
                       : Known->Values.emplace(K, flow(), liveness());
}

const LaneAnalysis &KernelFacts::lanes() const {
  return Known->Lanes ? *Known->Lanes : Known->Lanes.emplace(*this);
}

const Execution &KernelFacts::execution() const {
  return Known->Executed ? *Known->Executed
                         : Known->Executed.emplace(execute(*this));
}

std::shared_ptr<const void> &KernelFacts::derivedSlot(const void *Key) const {
  return Known->Derived[Key];
}

std::vector<LiveRegister> KernelFacts::liveRegisters(unsigned Inst) const {
  std::vector<LiveRegister> All;
  RegSet Live = liveness().liveBefore(Inst);
  for (unsigned Id : Live.set_bits())
    if (Reg R = Reg::fromId(Id); R.isGeneral())
      All.push_back({R, defUse().definitions(defUse().valueBefore(Inst, R))});
  return All;
}

ColdReason KernelFacts::coldReason(unsigned Inst) const {
  if (!Known->Cold)
    Known->Cold = findColdPaths(K, flow(), defUse());
  return (*Known->Cold)[Inst];
}

const LoopFacts &KernelFacts::loopFacts(unsigned LoopIndex) const {
  return Known->weights(*this).OfLoop[LoopIndex];
}

unsigned KernelFacts::hottestLoop() const {
  return Known->weights(*this).HottestLoop;
}

double KernelFacts::weight(unsigned Inst) const {
  return Known->weights(*this).OfInstruction[Inst];
}

double KernelFacts::totalWeight() const { return Known->weights(*this).Total; }

unsigned KernelFacts::anchorOf(unsigned Inst) const {
  unsigned Routine = instruction(Inst).Routine;
  unsigned Anchor =
      Routine == NoIndex ? NoIndex : Known->weights(*this).Anchors[Routine];
  return Anchor == NoIndex || instruction(Inst).IsPadding ? Inst : Anchor;
}

const std::optional<Occupancy> &KernelFacts::occupancy() const {
  return Known->Fit;
}

const Schedule &KernelFacts::schedule(unsigned LoopIndex) const {
  auto [Slot, IsNew] = Known->Schedules.try_emplace(LoopIndex);
  if (IsNew)
    Slot->second = computeSchedule(*this, LoopIndex);
  return Slot->second;
}

const Expansion &KernelFacts::expansion() const {
  if (Known->Expanded)
    return *Known->Expanded;
  Expansion &E = Known->Expanded.emplace();
  for (const Instruction &I : instructions()) {
    if (I.IsPadding)
      continue;
    ++E.SassMix[I.Opcode.str()];
    if (const PtxStatement *S = ptxOf(I.index()); S && !I.IsSpill)
      E.SassOf[Ptx->indexOf(*S)].push_back(I.index());
  }
  if (const PtxFunction *F = ptxFunction()) {
    for (unsigned Index : llvm::seq(F->Begin, F->End)) {
      ++E.PtxMix[Ptx->Statements[Index].Opcode.str()];
      if (!E.SassOf.count(Index))
        E.Absorbed.push_back(Index);
    }
  }
  return E;
}

const PtxFunction *KernelFacts::ptxFunction() const {
  return Ptx ? Ptx->function(K.Name) : nullptr;
}

const PtxStatement *KernelFacts::ptxOf(unsigned Inst) const {
  return Ptx ? Ptx->statementOf(instruction(Inst)) : nullptr;
}

const Frame *KernelFacts::sourceOf(unsigned Inst) const {
  return instruction(anchorOf(Inst)).source();
}

bool KernelFacts::movesRegisters() const {
  const PtxFunction *Own = ptxFunction();
  return llvm::any_of(
             instructions(),
             [](const Instruction &I) { return I.is("USETMAXREG"); }) ||
         (Own && llvm::any_of(Ptx->statements(*Own), [](const PtxStatement &S) {
            return S.is("setmaxnreg");
          }));
}

StringRef KernelFacts::sourceText(unsigned Inst) const {
  const Frame *Place = sourceOf(Inst);
  return Place && Sources ? Sources->line(Place->File, Place->Line) : "";
}
