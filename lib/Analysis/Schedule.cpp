// A first-order model of one trip of a loop: what it asks of each resource, and
// how long a warp takes over it alone. The largest demand is the limit.

#include "Machine.h"
#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Analysis/Lanes.h"

using namespace gestell;

constexpr unsigned Scoreboards = 6;
/// One multiprocessor's share of L2's bytes in one cycle.
constexpr double L2Rate = 32;
/// The cycles from a barrier's last arrival to the first issue after it.
constexpr unsigned BarrierCycles = 40;

StringRef gestell::boundName(Bound B) {
  static constexpr const char *Names[] = {"issue", "pipe", "memory", "latency",
                                          "synchronisation"};
  return Names[static_cast<unsigned>(B)];
}

unsigned gestell::latencyOf(const Instruction &I, unsigned ArchNumber) {
  switch (I.space()) {
  case Space::Global:
  case Space::Generic:
  case Space::Texture:
    return 500;
  case Space::Shared:
  case Space::Local:
  case Space::Tensor:
    return 30;
  case Space::Constant:
    return 12;
  case Space::None:
    break;
  }
  const Machine *M = findMachine(ArchNumber);
  switch (I.pipe()) {
  case Pipe::Fp64:
    return M && M->Fp64Rate >= 32 ? 8 : 48;
  case Pipe::Xu:
    return 18;
  case Pipe::Tensor:
    return 32;
  case Pipe::Lsu:
    return 25;
  case Pipe::Half:
    return 6;
  default:
    return 4;
  }
}

namespace {

class TripModel {
public:
  TripModel(const KernelFacts &Facts, unsigned LoopIndex, const Machine &M)
      : Facts(Facts), LoopIndex(LoopIndex), M(M) {}
  Schedule run();

private:
  void collect();
  double pipeCycles(const Instruction &I) const;
  void countAccess(const Instruction &I);
  void count(const Instruction &I);
  void findChain();
  void runAlone();
  void chooseLimit();

  const KernelFacts &Facts;
  unsigned LoopIndex;
  const Machine &M;
  std::vector<unsigned> Body;
  Schedule S;
  /// The cycles for which one warp's trip holds each pipe of its scheduler.
  std::map<Pipe, double> Busy;
  double IntegerProducts = 0;
  /// The passes through L1 and shared memory, which the schedulers share.
  double Wavefronts = 0;
  /// The bytes of the sectors that come from beyond L1.
  double Traffic = 0;
  bool ReusesTiles = false;
};

} // namespace

void TripModel::collect() {
  const ControlFlow &Flow = Facts.flow();
  ArrayRef<unsigned> Blocks = LoopIndex == NoIndex
                                  ? Flow.orderOf(NoIndex)
                                  : ArrayRef(Flow.loops()[LoopIndex].Blocks);
  for (unsigned Index : Blocks)
    if (Flow.block(Index).Loop == LoopIndex)
      for (unsigned Inst : Flow.block(Index).instructions())
        if (!Facts.isCold(Inst))
          Body.push_back(Inst);
}

double TripModel::pipeCycles(const Instruction &I) const {
  auto AtRate = [](double Results, double Rate) {
    return Schedulers * Results / Rate;
  };
  bool IsFp64Conversion = I.category() == Category::Convert && I.has("F64");
  switch (I.pipe()) {
  case Pipe::Alu:
    return AtRate(WarpLanes, M.Number >= 120 ? 128 : 64);
  case Pipe::Fma:
    return AtRate(WarpLanes, M.Fp32Rate);
  case Pipe::Half:
    return AtRate(2 * WarpLanes, M.HalfRate);
  case Pipe::Fp64:
    return AtRate(WarpLanes, M.Fp64Rate);
  case Pipe::Xu:
    return AtRate(WarpLanes, IsFp64Conversion ? std::min(M.Fp64Rate, 16U) : 16);
  case Pipe::Texture:
    return AtRate(WarpLanes, 4);
  case Pipe::Tensor: {
    double Rate = I.is("DMMA")              ? 2 * M.Fp64Rate
                  : I.has("TF32")           ? M.TensorRate / 2.0
                  : I.Opcode.front() == 'H' ? M.TensorRate
                                            : 2 * M.TensorRate;
    return AtRate(static_cast<double>(I.matrixProducts()), Rate);
  }
  default:
    return 0;
  }
}

static double flopsOf(const Instruction &I) {
  if (I.isTensor())
    return 2 * static_cast<double>(I.matrixProducts());
  if (I.isMove() || I.category() == Category::Integer)
    return 0;
  StringRef Operation = I.Opcode.substr(1, 3);
  double Each =
      Operation == "FMA" ? 2 : Operation == "ADD" || Operation == "MUL";
  return Each * WarpLanes * (I.Opcode.ends_with("2") ? 2 : 1);
}

void TripModel::countAccess(const Instruction &I) {
  double Dense = WarpLanes * I.accessBytes();
  if (I.isAny({"LDSM", "STSM"}) && I.data())
    Dense = LineBytes * I.data()->Width;
  const AccessPattern *Seen = Facts.lanes().access(I.index());
  if (I.space() == Space::Shared || I.space() == Space::Local) {
    Wavefronts += Seen ? Seen->Actual : std::max(1.0, Dense / LineBytes);
    ReusesTiles |= I.space() == Space::Shared;
    return;
  }
  // Lanes that load one value load it from one place, known or not.
  if (I.isLoad() && Facts.lanes().value(I.index()) == Uniformity::Uniform)
    Dense = SectorBytes;
  double Bytes = Seen ? Seen->Actual * SectorBytes : Dense;
  S.GlobalBytes += Bytes;
  // A lone sector is one that other trips or other warps read too.
  if (Bytes > SectorBytes || !I.isLoad())
    Traffic += Bytes;
  bool Scattered = Seen && Seen->Actual >= 4 * Seen->Ideal;
  Wavefronts += std::max(1.0, Scattered ? Seen->Actual : Bytes / LineBytes);
}

void TripModel::count(const Instruction &I) {
  if (I.pipe() != Pipe::None)
    ++S.Mix[I.pipe()];
  ++S.IssueCycles;
  S.FixedStalls += std::max<unsigned>(I.Control.Stall, 1) - 1;
  S.ScoreboardWaits += I.Control.WaitMask != 0;
  S.Barriers += I.isBarrier();
  S.Flops += flopsOf(I);
  Busy[I.pipe()] += pipeCycles(I);
  if (I.pipe() == Pipe::Fma && I.category() == Category::Integer)
    ++IntegerProducts;
  if (I.is("SHFL"))
    ++Wavefronts;
  ReusesTiles |= I.isTensor();
  if (I.accessesMemory() && I.space() != Space::Tensor)
    countAccess(I);
}

void TripModel::findChain() {
  // When each value is ready, and the instruction that was last to feed it.
  struct Link {
    unsigned Ready = 0;
    unsigned Inst = NoIndex;
  };
  const DefUse &Values = Facts.defUse();
  DenseMap<unsigned, Link> OfValue;
  DenseMap<unsigned, unsigned> Before;
  auto Latest = [&](ArrayRef<unsigned> Among) {
    Link Best;
    for (unsigned Value : Among)
      if (Link L = OfValue.lookup(Value); L.Ready > Best.Ready)
        Best = L;
    return Best;
  };
  Link End;
  unsigned Block = NoIndex;
  for (unsigned Inst : Body) {
    if (std::exchange(Block, Facts.flow().blockOf(Inst)) != Block)
      for (unsigned Merge : Values.merges(Block)) {
        Link In = Latest(Values.value(Merge).Inputs);
        OfValue[Merge] = In;
      }
    Link In = Latest(Values.reads(Inst));
    Before[Inst] = In.Inst;
    // Nothing waits for an instruction that has no result.
    unsigned Cycles = Values.writes(Inst).empty()
                          ? 1
                          : latencyOf(Facts.instruction(Inst), M.Number);
    Link Out = {In.Ready + Cycles, Inst};
    for (unsigned Value : Values.writes(Inst))
      OfValue[Value] = Out;
    if (Out.Ready > End.Ready)
      End = Out;
  }
  S.ChainCycles = End.Ready;
  for (unsigned Inst = End.Inst; Inst != NoIndex; Inst = Before[Inst])
    S.Chain.push_back(Inst);
  std::reverse(S.Chain.begin(), S.Chain.end());
}

/// Follows the control bits. A loop's second trip is the one that is timed,
/// since it waits for what the first one prefetched.
void TripModel::runAlone() {
  std::array<uint64_t, Scoreboards> Clear = {};
  uint64_t Now = 0, Start = 0;
  for (unsigned Trip = 0; Trip != (LoopIndex == NoIndex ? 1 : 2); ++Trip) {
    Start = Now;
    for (unsigned Inst : Body) {
      const Instruction &I = Facts.instruction(Inst);
      for (unsigned Board = 0; Board != Scoreboards; ++Board)
        if (I.Control.WaitMask >> Board & 1)
          Now = std::max(Now, Clear[Board]);
      if (unsigned Board = I.Control.WriteBarrier; Board < Scoreboards)
        Clear[Board] = std::max(Clear[Board], Now + latencyOf(I, M.Number));
      Now += std::max<unsigned>(I.Control.Stall, 1);
      Now += I.isBarrier() ? BarrierCycles : 0;
    }
  }
  S.WarpCycles = Now - Start;
}

void TripModel::chooseLimit() {
  // Only half of the FMA lanes multiply integers.
  Busy[Pipe::Fma] = std::max(Busy[Pipe::Fma], 2 * IntegerProducts);
  double PipeCycles = 0;
  for (auto [Unit, Cycles] : Busy)
    if (Cycles > PipeCycles)
      std::tie(S.BusiestPipe, PipeCycles) = std::pair(Unit, Cycles);
  double MemoryCycles =
      Schedulers *
      std::max(Wavefronts,
               Traffic / (ReusesTiles && S.Flops > 4 * Traffic ? L2Rate
                                                               : M.DramRate));
  double Busiest = S.IssueCycles;
  for (auto [Limit, Cycles] : {std::pair(Bound::Pipe, PipeCycles),
                               std::pair(Bound::Memory, MemoryCycles)})
    if (Cycles > Busiest)
      std::tie(S.Limit, Busiest) = std::pair(Limit, Cycles);

  const std::optional<Occupancy> &Fit = Facts.occupancy();
  unsigned Warps = Fit && Fit->Warps ? Fit->Warps : M.MaxWarps;
  double Waiting = S.WarpCycles / std::max(1.0, double(Warps) / Schedulers);
  S.Cycles = std::max(Busiest, Waiting);
  S.OfCeiling = S.Cycles > 0 ? Busiest / S.Cycles : 0;
  // A resource that is this busy is the limit, whatever else the warps wait
  // for.
  constexpr double Saturated = 0.6;
  if (S.Cycles > 0 && S.OfCeiling < Saturated)
    S.Limit = 4 * S.Barriers * BarrierCycles > S.WarpCycles
                  ? Bound::Synchronisation
                  : Bound::Latency;
  S.Assumptions = text("{0} resident; both sides of each branch run",
                       counted(Warps, "warp"));
  if (Traffic > 0)
    S.Assumptions += ReusesTiles && S.Flops > 4 * Traffic
                         ? "; global data comes from L2"
                         : "; global data comes from DRAM";
}

Schedule TripModel::run() {
  collect();
  for (unsigned Inst : Body)
    count(Facts.instruction(Inst));
  findChain();
  runAlone();
  chooseLimit();
  return std::move(S);
}

Schedule gestell::computeSchedule(const KernelFacts &Facts,
                                  unsigned LoopIndex) {
  const Machine *M = findMachine(Facts.kernel().Target.Number);
  if (!M || Facts.instructions().empty())
    return {};
  return TripModel(Facts, LoopIndex, *M).run();
}

/// The first instruction of the loop whose last branch back is \p I, or
/// NoIndex.
static unsigned loopEndedBy(const KernelFacts &Facts, const Instruction &I) {
  if (!I.isBranch() || I.Targets.size() != 1 || I.Targets[0] > I.index())
    return NoIndex;
  unsigned Index = Facts.loopOf(I.Targets[0]);
  bool IsLast = Index != NoIndex && Facts.loops()[Index].Latches.back() ==
                                        Facts.flow().blockOf(I.index());
  return IsLast ? I.Targets[0] : NoIndex;
}

std::vector<SmallVector<unsigned, 2>>
gestell::awaitedResults(const KernelFacts &Facts) {
  std::vector<SmallVector<unsigned, 2>> Awaited(Facts.instructions().size());
  std::array<SmallVector<unsigned, 2>, Scoreboards> Pending;
  auto Wait = [&](const Instruction &I) {
    for (unsigned Board = 0; Board != Scoreboards; ++Board) {
      if (!(I.Control.WaitMask >> Board & 1))
        continue;
      llvm::append_range(Awaited[I.index()], Pending[Board]);
      Pending[Board].clear();
    }
  };
  for (const Instruction &I : Facts.instructions()) {
    Wait(I);
    if (I.Control.WriteBarrier < Scoreboards)
      Pending[I.Control.WriteBarrier].push_back(I.index());
    unsigned First = loopEndedBy(Facts, I);
    if (First == NoIndex)
      continue;
    // What is still pending at a branch back is waited for in the next trip.
    auto AtExit = Pending;
    for (auto &Setters : Pending)
      llvm::erase_if(Setters, [&](unsigned Inst) { return Inst < First; });
    for (unsigned Inst : llvm::seq(First, I.index()))
      Wait(Facts.instruction(Inst));
    Pending = std::move(AtExit);
  }
  for (SmallVector<unsigned, 2> &Setters : Awaited) {
    llvm::sort(Setters);
    Setters.erase(llvm::unique(Setters), Setters.end());
  }
  return Awaited;
}
