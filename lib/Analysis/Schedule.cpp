// A first-order model of one trip of a loop: what it asks of each resource, and
// how long a warp takes over it alone. The largest demand is the limit.

#include "Footprint.h"
#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Analysis/Machine.h"
#include "llvm/ADT/DenseSet.h"

using namespace gestell;

/// One multiprocessor's share of L2's bytes in one cycle.
constexpr double L2Rate = 44;
/// What L1 can keep of the resident threads' stack frames.
constexpr uint64_t L1Bytes = 200 * 1024;
/// A load's cycles while all multiprocessors stream from DRAM.
constexpr unsigned StreamingCycles = 800;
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
  unsigned residentWarps() const;
  bool indexDiffersByLane(const Instruction &I) const;
  void countLocal(const Instruction &I);
  void countAccess(const Instruction &I);
  void count(const Instruction &I);
  /// Tiles that feed this much arithmetic are read by other blocks too.
  bool fromL2() const { return ReusesTiles && S.Flops > 4 * Traffic; }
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
  /// The bytes of local memory that go to or come from L2.
  double StackTraffic = 0;
  llvm::SmallDenseSet<unsigned, 16> StreamingLoads;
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

unsigned TripModel::residentWarps() const {
  const std::optional<Occupancy> &Fit = Facts.occupancy();
  return Fit && Fit->Warps ? Fit->Warps : M.MaxWarps;
}

bool TripModel::indexDiffersByLane(const Instruction &I) const {
  unsigned Index =
      Facts.defUse().uniqueDefinition(I.index(), I.address()->Base);
  return Index != NoIndex &&
         Facts.lanes().value(Index) == Uniformity::Divergent;
}

/// Local memory interleaves the lanes' words, and its stores write through.
void TripModel::countLocal(const Instruction &I) {
  uint64_t Frame = Facts.kernel().StackBytes.value_or(0);
  double Lines = llvm::divideCeil(I.accessBytes(), 4),
         Bytes = Lines * LineBytes;
  if (indexDiffersByLane(I)) {
    Bytes = Lines * WarpLanes * SectorBytes;
    Lines *= std::clamp<uint64_t>(Frame / 4, 1, WarpLanes);
  }
  Wavefronts += Lines;
  if (!I.isLoad() || Frame * WarpLanes * residentWarps() > L1Bytes)
    StackTraffic += Bytes;
}

void TripModel::countAccess(const Instruction &I) {
  double Dense = WarpLanes * I.accessBytes();
  if (I.isAny({"LDSM", "STSM"}) && I.data())
    Dense = LineBytes * I.data()->Width;
  const AccessPattern *Seen = Facts.lanes().access(I.index());
  if (I.space() == Space::Shared) {
    Wavefronts += Seen ? Seen->Actual : std::max(1.0, Dense / LineBytes);
    ReusesTiles = true;
    return;
  }
  // Lanes that load one value load it from one place, known or not.
  if (I.isLoad() && Facts.lanes().value(I.index()) == Uniformity::Uniform)
    Dense = SectorBytes;
  double Bytes = Seen ? Seen->Actual * SectorBytes : Dense;
  S.GlobalBytes += Bytes;
  // A lone sector is one that other trips or other warps read too.
  bool Cached =
      I.isLoad() && (Bytes <= SectorBytes || readsSharedTable(Facts, I));
  if (!Cached)
    Traffic += Bytes;
  if (!Cached && I.isLoad())
    StreamingLoads.insert(I.index());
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
    IntegerProducts += I.has("HI") || I.has("WIDE") ? 2 : 1;
  if (I.is("SHFL"))
    ++Wavefronts;
  ReusesTiles |= I.isTensor();
  if (I.accessesMemory() && I.space() == Space::Local)
    countLocal(I);
  else if (I.accessesMemory() && I.space() != Space::Tensor)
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
      unsigned Cycles = !fromL2() && StreamingLoads.contains(Inst)
                            ? StreamingCycles
                            : latencyOf(I, M.Number);
      if (unsigned Board = I.Control.WriteBarrier; Board < Scoreboards)
        Clear[Board] = std::max(Clear[Board], Now + Cycles);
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
      Schedulers * std::max({Wavefronts, (Traffic + StackTraffic) / L2Rate,
                             fromL2() ? 0 : Traffic / M.DramRate});
  double Busiest = S.IssueCycles;
  for (auto [Limit, Cycles] : {std::pair(Bound::Pipe, PipeCycles),
                               std::pair(Bound::Memory, MemoryCycles)})
    if (Cycles > Busiest)
      std::tie(S.Limit, Busiest) = std::pair(Limit, Cycles);

  unsigned Warps = residentWarps();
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
    S.Assumptions += fromL2() ? "; global data comes from L2"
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
