// How many warps of a kernel fit on one multiprocessor, and what limits that.

#include "gestell/Analysis/Occupancy.h"
#include "gestell/Analysis/Machine.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;

constexpr unsigned WarpSize = 32;
constexpr unsigned MaxBlockThreads = 1024;
constexpr unsigned MaxThreadRegisters = 255;
/// For each lane of each scheduler; a thread gets them in groups.
constexpr unsigned LaneRegisters = 512;
constexpr unsigned RegisterGroup = 8;
constexpr unsigned Unlimited = ~0U;

StringRef gestell::limiterName(Limiter L) {
  static constexpr const char *Names[] = {"warps", "registers", "shared",
                                          "blocks"};
  return Names[static_cast<unsigned>(L)];
}

static unsigned blocksByRegisters(unsigned Registers, unsigned BlockWarps) {
  if (!Registers)
    return Unlimited;
  if (Registers > MaxThreadRegisters)
    return 0;
  unsigned Warps = LaneRegisters / llvm::alignTo(Registers, RegisterGroup);
  return Schedulers * Warps / BlockWarps;
}

static unsigned blocksByShared(const Machine &M, uint64_t Bytes) {
  // From sm_80 the system takes 1 KiB of each block's.
  uint64_t Taken = M.Number >= 80 ? llvm::alignTo(Bytes + 1024, 128)
                                  : llvm::alignTo(Bytes, 256);
  return Taken ? uint64_t(M.SharedKiB) * 1024 / Taken : Unlimited;
}

std::optional<Occupancy> gestell::computeOccupancy(Arch Target,
                                                   BlockDemand Demand) {
  const Machine *M = findMachine(Target.Number);
  if (!M || !Demand.Threads)
    return std::nullopt;
  unsigned BlockWarps = llvm::divideCeil(Demand.Threads, WarpSize);
  Occupancy O;
  O.Demand = Demand;
  O.MaxWarps = M->MaxWarps;
  O.Blocks = Demand.Threads > MaxBlockThreads ? 0 : M->MaxWarps / BlockWarps;
  auto LimitBy = [&](Limiter Limit, unsigned Blocks) {
    if (Blocks < O.Blocks) {
      O.Blocks = Blocks;
      O.Limit = Limit;
    }
  };
  LimitBy(Limiter::Blocks, M->MaxBlocks);
  // From sm_90 the blocks' named barriers come from one pool.
  if (M->Number >= 90 && Demand.Barriers)
    LimitBy(Limiter::Blocks,
            (M->MaxBlocks == 32 ? 64 : M->MaxBlocks) / Demand.Barriers);
  LimitBy(Limiter::Shared, blocksByShared(*M, Demand.SharedBytes));
  unsigned ButForRegisters = O.Blocks;
  LimitBy(Limiter::Registers, blocksByRegisters(Demand.Registers, BlockWarps));
  O.Warps = O.Blocks * BlockWarps;

  if (O.Limit == Limiter::Registers) {
    unsigned Fewer = registerBudget(Demand.Threads, O.Blocks + 1);
    O.RegistersToShed = Demand.Registers - Fewer;
    O.WarpsIfShed = BlockWarps * std::min(ButForRegisters,
                                          blocksByRegisters(Fewer, BlockWarps));
  }
  if (unsigned Most = registerBudget(Demand.Threads, O.Blocks);
      Most < MaxThreadRegisters)
    O.RegistersToSpare = Most - Demand.Registers;
  return O;
}

unsigned gestell::registerBudget(unsigned Threads, unsigned Blocks) {
  uint64_t Warps = llvm::divideCeil(
      uint64_t(Blocks) * llvm::divideCeil(Threads, WarpSize), Schedulers);
  if (!Warps)
    return MaxThreadRegisters;
  return std::min<uint64_t>(
      llvm::alignDown(LaneRegisters / Warps, RegisterGroup),
      MaxThreadRegisters);
}
