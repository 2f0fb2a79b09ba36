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
               IsLong ? 30 : 20);
  case Pipe::Tensor:
    return Set(Bottleneck::Tensor, tensorCycles(I, M), 32);
  case Pipe::Lsu:
    if (I.category() == Category::Warp)
      return Set(Bottleneck::L1, 2, 25);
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

static void setHold(const Instruction &I, const GpuTimings &T, UnitUse &Use) {
  if (I.isAny({"BAR", "UCGABAR_WAIT"}) && !I.has("ARV")) {
    Use.Holds = Hold::Barrier;
    Use.Latency = float(T.Barrier);
  } else if (I.is("MEMBAR")) {
    Use.Holds = Hold::Fence;
    Use.Latency = float(I.has("CTA")   ? T.BlockFence
                        : I.has("SYS") ? T.SystemFence
                                       : T.DeviceFence);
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
    if (I.pipe() != Pipe::Fma || I.category() != Category::Float)
      continue;
    std::array<float, 2> Reads = {};
    for (auto [Op, Cached] : llvm::zip(I.sources(), Kept)) {
      if (!Op.isRegister() || !Op.Base.isGeneral() || !Op.Base.isVariable())
        continue;
      Reads[Op.Base.Number % 2] += Cached != Op.Base ? 1 : 0;
      Cached = Op.Text.contains(".reuse") ? Op.Base : Reg();
    }
    Uses[I.index()].IssueCycles = std::max({1.0F, Reads[0], Reads[1]});
  }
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
    if (Count == 0)
      continue;
    setPipe(I, *M, Use);
    setHold(I, Device.Timings, Use);
  }
  countBankCycles(Facts.instructions(), Uses);
  return Uses;
}
