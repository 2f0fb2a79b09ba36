// The pipe, the rate and the latency of each kind of instruction.

#include "Units.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Analysis/Machine.h"

using namespace gestell;
using namespace gestell::cost;

/// The cycles of one scheduler, at a rate that is given for all of them.
static float cyclesAtRate(double Results, double Rate) {
  return float(Schedulers * Results / Rate);
}

static float tensorCycles(const Instruction &I, const Machine &M) {
  double Rate = I.is("DMMA")              ? 2 * M.Fp64Rate
                : I.has("TF32")           ? M.TensorRate / 2.0
                : I.Opcode.front() == 'H' ? M.TensorRate
                                          : 2 * M.TensorRate;
  // From Hopper on, only the warpgroup forms reach the full rate.
  constexpr double WarpFormShare = 0.6;
  if (M.Number >= 90 && !I.Opcode.ends_with("GMMA"))
    Rate *= WarpFormShare;
  return cyclesAtRate(static_cast<double>(I.matrixProducts()), Rate);
}

static void setPipe(const Instruction &I, const Machine &M, UnitUse &Use) {
  constexpr unsigned XuRate = 16;
  auto Set = [&](Bottleneck Pipe, float Cycles, float Latency) {
    Use.Pipe = Pipe;
    Use.PipeCycles = Cycles;
    Use.Latency = Latency;
  };
  bool IsLong = I.has("F64") || I.has("S64") || I.has("U64");
  switch (I.pipe()) {
  case Pipe::Alu:
    // Hopper adds immediates in the multiplier, to take load off the ALU.
    if (Use.IsHeavy = I.is("VIADD"); Use.IsHeavy)
      return Set(Bottleneck::Fma, 2, 4);
    return Set(Bottleneck::Alu,
               cyclesAtRate(WarpLanes, M.Number >= 120 ? 128 : 64), 4);
  case Pipe::Fma:
    if (Use.IsHeavy = I.category() == Category::Integer; Use.IsHeavy)
      return Set(Bottleneck::Fma, I.has("WIDE") || I.has("HI") ? 4 : 2, 4);
    return Set(Bottleneck::Fma, cyclesAtRate(WarpLanes, M.Fp32Rate), 4);
  case Pipe::Half:
    if (I.has("MMA"))
      return Set(Bottleneck::Tensor, 2, 6);
    Use.IsHeavy = true;
    return Set(Bottleneck::Fma, 2, 6);
  case Pipe::Fp64:
    return Set(Bottleneck::Fp64, cyclesAtRate(WarpLanes, M.Fp64Rate),
               M.Fp64Rate >= 32 ? 8 : 48);
  case Pipe::Xu:
    if (I.has("F64") && M.Fp64Rate < XuRate)
      return Set(Bottleneck::Fp64, cyclesAtRate(WarpLanes, M.Fp64Rate), 48);
    return Set(Bottleneck::Xu,
               I.is("FCHK") ? 2 : cyclesAtRate(WarpLanes, XuRate),
               IsLong ? 19 : 17);
  case Pipe::Tensor:
    return Set(Bottleneck::Tensor, tensorCycles(I, M), 32);
  case Pipe::Lsu:
    if (I.category() == Category::Warp)
      return Set(Bottleneck::L1, 1, 23);
    return Set(Bottleneck::Issue, 0, 25);
  case Pipe::Texture:
    return Set(Bottleneck::L1, 8, 300);
  case Pipe::Uniform:
    return Set(Bottleneck::Issue, 0, I.is("S2UR") ? 40 : 12);
  case Pipe::Control:
  case Pipe::None:
    return Set(Bottleneck::Issue, 0, 20);
  }
}

static void setHold(const Instruction &I, bool IsCold, const GpuTimings &T,
                    UnitUse &Use) {
  if (I.isAny({"BAR", "UCGABAR_WAIT"}) && !I.has("ARV")) {
    Use.Holds = Hold::Barrier;
    Use.Latency = float(T.Barrier);
    // A barrier goes the same way as an access to shared memory.
    Use.Pipe = Bottleneck::L1;
    Use.PipeCycles = float(T.BarrierPasses);
  } else if (I.isAny({"BSSY", "BSYNC", "WARPSYNC"})) {
    Use.IssueCycles = float(T.ConvergenceSlots);
  } else if (I.isBranch()) {
    Use.IssueCycles = float(T.BranchSlots);
  } else if (I.is("MEMBAR")) {
    Use.Holds = Hold::Fence;
    Use.Latency = float(I.has("CTA")   ? T.BlockFence
                        : I.has("SYS") ? T.SystemFence
                                       : T.DeviceFence);
    Use.Drain = float(I.has("CTA")   ? 0
                      : I.has("SYS") ? T.SystemFenceDrain
                                     : T.DeviceFenceDrain);
  } else if (I.isCall() && I.Targets.empty()) {
    // Its callee is not executed. The heap and printf take locks in global
    // memory.
    constexpr double RoundTrips = 10, PlainCall = 100;
    Use.Holds = Hold::Fence;
    Use.Latency = float(
        llvm::is_contained({"malloc", "free", "vprintf"}, I.Callee) && !IsCold
            ? RoundTrips * T.L2Latency
        : IsCold ? 0
                 : PlainCall);
  } else if (I.is("LDGDEPBAR")) {
    Use.Holds = Hold::Commit;
  } else if (I.is("DEPBAR") && I.operand(0).Text.starts_with("SB")) {
    Use.Holds = Hold::AwaitGroups;
    Use.Board = uint8_t(I.operand(0).Text.back() - '0') % Scoreboards;
    Use.Allowed = uint8_t(I.operand(1).Value);
  } else if (I.isTensor() && I.Opcode.ends_with("GMMA")) {
    Use.Holds = Hold::AsyncProduct;
  } else if (I.is("WARPGROUP") && I.has("DEPBAR")) {
    Use.Holds = Hold::AwaitProducts;
    Use.Allowed = uint8_t(I.lastOperand().Value);
  }
}

/// Registers lie in two banks, each of which gives one operand in a cycle. An
/// operand that the instruction before kept with `.reuse` is not read again.
static void countBankCycles(ArrayRef<Instruction> Code,
                            std::vector<UnitUse> &Uses) {
  std::array<Reg, 4> Kept = {};
  for (const Instruction &I : Code) {
    if (I.pipe() != Pipe::Fma && I.pipe() != Pipe::Alu &&
        I.pipe() != Pipe::Fp64)
      continue;
    std::array<float, 2> Reads = {};
    SmallVector<Reg, 4> Read;
    for (auto [Op, Cached] : llvm::zip(I.sources(), Kept)) {
      if (!Op.isRegister() || !Op.Base.isGeneral() || !Op.Base.isVariable())
        continue;
      if (Cached != Op.Base && !llvm::is_contained(Read, Op.Base))
        for (unsigned Word = 0; Word != Op.Width; ++Word)
          ++Reads[(Op.Base.Number + Word) % 2];
      Read.push_back(Op.Base);
      Cached = Op.Text.contains(".reuse") ? Op.Base : Reg();
    }
    Uses[I.index()].BankCycles = std::max(Reads[0], Reads[1]);
  }
}

/// Code misses the instruction caches if its loop, or all of it, is too long.
static void countFetchMisses(const KernelFacts &Facts,
                             std::vector<UnitUse> &Uses) {
  constexpr double NearCache = 32 * 1024, FarCache = 128 * 1024;
  // A routine is fetched for the loops that call it, but stays in the cache.
  ArrayRef<double> Counts = Facts.execution().Counts;
  ArrayRef<Loop> Loops = Facts.loops();
  std::vector<double> Bytes(Loops.size() + 1);
  auto Around = [&](unsigned Inst) {
    return std::min<size_t>(Facts.loopOf(Inst), Loops.size());
  };
  for (auto [Inst, Count] : llvm::enumerate(Counts))
    Bytes[Around(Inst)] += Count > 0 ? InstructionBytes : 0;
  for (size_t Index = Loops.size(); Index-- != 0;)
    Bytes[std::min<size_t>(Loops[Index].Parent, Loops.size())] += Bytes[Index];
  for (auto [Inst, Use] : llvm::enumerate(Uses))
    if (Facts.instruction(Inst).Routine == NoIndex ||
        Facts.loopOf(Inst) != NoIndex)
      for (double Cache : {NearCache, FarCache})
        Use.FetchMisses +=
            float(std::clamp(2 * (Bytes[Around(Inst)] / Cache - 1), 0.0, 1.0));
}

std::vector<UnitUse> cost::findUnitUses(const KernelFacts &Facts,
                                        const Gpu &Device) {
  const Machine *M = findMachine(Device.ArchNumber);
  assert(M && "every GPU of the table has an architecture");
  std::vector<UnitUse> Uses(Facts.instructions().size());
  for (auto [I, Use, Count] :
       llvm::zip_equal(Facts.instructions(), Uses, Facts.execution().Counts)) {
    Use.Control = I.Control;
    Use.UsesMemory = usesMemory(I);
    Use.Writes = I.isStore() || I.isAtomic();
    Use.IsStore = I.Defs.empty() && !I.isAsyncCopy();
    if (Count == 0)
      continue;
    setPipe(I, *M, Use);
    setHold(I, Facts.isCold(I.index()), Device.Timings, Use);
  }
  countBankCycles(Facts.instructions(), Uses);
  countFetchMisses(Facts, Uses);
  return Uses;
}
