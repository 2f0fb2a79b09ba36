// The execution says which sectors were new to a warp and to its block, and how
// long ago the others were touched. This scales that to all resident warps, for
// L1, and to the whole grid, for L2.

#include "Caches.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Analysis/Lanes.h"
#include <cmath>

using namespace gestell;
using namespace gestell::cost;

namespace {

/// The reads or the writes of one buffer, by the whole grid.
struct Region {
  double Size = 0; ///< In bytes; 0 if it is not known.
  /// The bytes that are new to a block, and of those the ones new to the grid.
  double BlockBytes = 0;
  double DistinctBytes = 0;

  double distinct() const {
    return Size > 0 ? std::min(Size, DistinctBytes) : DistinctBytes;
  }
};

class CacheWalk {
public:
  CacheWalk(const KernelFacts &Facts, const Gpu &Device,
            ArrayRef<UnitUse> Units, const Placement &Where)
      : Facts(Facts), Run(Facts.execution()), Device(Device), T(Device.Timings),
        Units(Units), Where(Where) {}
  void fill(CacheModel &Into);

private:
  /// Calls \p Visit with each access's warp, instruction, use and its
  /// executions in an average block.
  template <typename Visitor> void forEachAccess(Visitor Visit) const;
  Region &regionOf(unsigned Inst, const MemoryUse &Use);
  double blocksAlong(unsigned Axes) const;
  void survey();
  void serveCached(unsigned Inst, const MemoryUse &Use, double Times,
                   Service &S, AccessTraffic &Sum);

  const KernelFacts &Facts;
  const Execution &Run;
  const Gpu &Device;
  const GpuTimings &T;
  ArrayRef<UnitUse> Units;
  const Placement &Where;
  std::vector<Region> Regions;
  std::vector<uint8_t> Bytes;
  std::vector<bool> Reads;
  double L1Bytes = 0;
  /// The bytes that come into L1 for each sector that one warp brings in.
  double Crowding = 0;
  /// The share of the grid's memory that an earlier kernel cannot have left in
  /// L2.
  double ColdShare = 0;
};

} // namespace

/// The share of reuses that miss when this many times a cache's size came
/// between.
static double missShare(double Fills) {
  constexpr double AllHit = 0.7, AllMiss = 1.5;
  return std::clamp((Fills - AllHit) / (AllMiss - AllHit), 0.0, 1.0);
}

template <typename Visitor> void CacheWalk::forEachAccess(Visitor Visit) const {
  double Blocks = double(Run.Used.Sample->Blocks.size());
  for (auto [Index, Warp] : llvm::enumerate(Run.Warps)) {
    const MemoryUse *Use = Warp.Accesses.data();
    for (const Stretch &S : Warp.Path)
      for (unsigned Inst = S.Begin; Inst != S.End; ++Inst)
        if (Units[Inst].UsesMemory)
          Visit(Index, Inst, *Use++, Warp.Weight * S.Weight / Blocks);
    assert(Use == Warp.Accesses.data() + Warp.Accesses.size() &&
           "one use for each access");
  }
}

Region &CacheWalk::regionOf(unsigned Inst, const MemoryUse &Use) {
  size_t Buffers = Run.Used.Buffers.size();
  size_t Index = Use.Where == Space::Local
                     ? Buffers + 1
                     : std::min<size_t>(Use.Buffer, Buffers);
  return Regions[2 * Index + (Reads[Inst] ? 0 : 1)];
}

double CacheWalk::blocksAlong(unsigned Axes) const {
  double Blocks = 1;
  for (auto [Axis, Extent] : llvm::enumerate(*Run.Used.Grid))
    Blocks *= Axes >> Axis & 1 ? Extent : 1;
  return std::min(Blocks, Where.Blocks);
}

void CacheWalk::survey() {
  Regions.resize(2 * (Run.Used.Buffers.size() + 2));
  double Allocated = 0;
  for (auto [Index, B] : llvm::enumerate(Run.Used.Buffers)) {
    Regions[2 * Index].Size = Regions[2 * Index + 1].Size = double(B.Bytes);
    Allocated += double(B.Bytes);
  }
  for (auto [I, Unit] : llvm::zip_equal(Facts.instructions(), Units)) {
    Bytes.push_back(Unit.UsesMemory ? I.accessBytes() : 0);
    Reads.push_back(I.isLoad() || I.isAsyncCopy());
  }
  double NewToBlock = 0, NewToWarp = 0;
  forEachAccess([&](size_t, unsigned Inst, const MemoryUse &Use, double Times) {
    if (!Use.Sectors)
      return;
    Region &R = regionOf(Inst, Use);
    double New = Times * Use.NewToBlock * SectorBytes;
    R.BlockBytes += New;
    R.DistinctBytes += New * (Use.Where == Space::Local
                                  ? Where.Resident * Device.Multiprocessors
                                  : blocksAlong(Run.BlockAxes[Inst]));
    NewToBlock +=
        Times * Use.NewToBlock *
        (Use.Where == Space::Local || Run.BlockAxes[Inst] ? 1
                                                          : 1 / Where.Resident);
    NewToWarp += Times * (Use.NewToBlock + Use.NewToWarp);
  });
  constexpr double LeastL1 = 16 * 1024;
  L1Bytes =
      std::max(LeastL1, 1024 * Device.L1Kibibytes * 7 / 8 -
                            Where.Resident *
                                double(Facts.occupancy()->Demand.SharedBytes));
  Crowding = SectorBytes * Where.residentWarps() * NewToBlock /
             std::max(NewToWarp, 1.0);
  double Touched = 0;
  for (const Region &R : Regions)
    Touched += R.distinct();
  ColdShare = missShare(std::max(Touched, Allocated) /
                        (0.75 * Device.L2Mebibytes * (1 << 20)));
}

void CacheWalk::serveCached(unsigned Inst, const MemoryUse &Use, double Times,
                            Service &S, AccessTraffic &Sum) {
  const Region &R = regionOf(Inst, Use);
  bool IsLocal = Use.Where == Space::Local;
  double Reused = Use.Sectors - Use.NewToBlock - Use.NewToWarp;
  double Evicted =
      Reused > 0 ? missShare(Use.ReuseDistance * Crowding / L1Bytes) : 0;
  // What fits in L1 comes to each multiprocessor once.
  double Fetched = 1;
  if (R.distinct() < L1Bytes && R.BlockBytes > 0)
    Fetched = std::min(1.0, R.distinct() / (R.BlockBytes * Where.BlocksEach));
  double NewToGrid =
      R.BlockBytes > 0
          ? std::min(1.0, R.distinct() / (R.BlockBytes * Where.Blocks))
          : 0;
  double FromDram = IsLocal ? 0 : ColdShare * NewToGrid;
  double Refetched =
      missShare(Use.ReuseDistance * Crowding * Device.Multiprocessors /
                (Device.L2Mebibytes * (1 << 20)));
  Sum.DramBytes +=
      Times * SectorBytes * (Use.NewToBlock * FromDram + Reused * Refetched);
  S.Latency = float(T.L1Latency + T.PassLatency * (Use.Passes - 1));
  if (!Reads[Inst]) {
    Sum.L2Bytes += Times * SectorBytes * Use.Sectors * (IsLocal ? 0.5 : 1);
    S.FromL2 = 1;
    S.FromDram = float(Use.NewToBlock ? FromDram : 0);
    if (Use.Contenders) {
      double Places = std::max(1.0, R.distinct() / SectorBytes / Use.Sectors);
      Sum.SerialCycles += Times * T.AtomicInterval * Use.Contenders / Places;
    }
    return;
  }
  Sum.L2Bytes +=
      Times * SectorBytes * (Use.NewToBlock * Fetched + Reused * Evicted);
  // Warps that share a sector run side by side, so all of them wait for it.
  bool IsNew = Use.NewToBlock || (Use.NewToWarp && !Use.AddressIsData);
  S.FromL2 = float(
      std::max(Evicted, IsNew ? std::min(1.0, Fetched * Where.Resident) : 0));
  S.FromDram = float(std::min<double>(
      S.FromL2,
      std::max(Refetched, IsNew ? std::min(ColdShare, 2 * FromDram) : 0)));
}

void CacheWalk::fill(CacheModel &Into) {
  survey();
  Into.Services.resize(Run.Warps.size());
  Into.Traffic.resize(Units.size());
  forEachAccess(
      [&](size_t Warp, unsigned Inst, const MemoryUse &Use, double Times) {
        Service &S = Into.Services[Warp].emplace_back();
        AccessTraffic &Sum = Into.Traffic[Inst];
        if (!Use.Lanes)
          return;
        double Asked = Use.Lanes * Bytes[Inst];
        S.Passes = Use.Passes;
        S.LeastPasses = std::min(S.Passes, float(std::ceil(Asked / LineBytes)));
        if (Use.Where == Space::Constant) {
          S.Passes *= 2;
          S.LeastPasses = 2;
          S.Latency =
              float(T.ConstantLatency + 2 * T.PassLatency * (Use.Passes - 1));
        } else if (Use.Where == Space::Shared) {
          S.Passes *= Use.Contenders ? 2 : 1;
          S.Latency = float(T.SharedLatency * (Use.Contenders ? 2 : 1) +
                            T.PassLatency * Use.Passes);
        } else {
          S.Passes = std::max(S.Passes, float(Asked / LineBytes));
          serveCached(Inst, Use, Times, S, Sum);
        }
        Sum.Passes += Times * S.Passes;
        Sum.LeastPasses += Times * S.LeastPasses;
        Sum.UsefulBytes += Times * Asked;
      });
}

CacheModel::CacheModel(const KernelFacts &Facts, const Gpu &Device,
                       ArrayRef<UnitUse> Units, const Placement &Where) {
  CacheWalk(Facts, Device, Units, Where).fill(*this);
}
