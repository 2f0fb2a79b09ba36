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
  /// In a block: the bytes that DRAM moves for the new ones, and those that
  /// lanes ask for.
  double PairBytes = 0;
  double AskedBytes = 0;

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
  double serialCycles(const Region &R, const MemoryUse &Use) const;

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
  /// The bytes of L1 that all warps take for each line that one warp brings in.
  double Crowding = 0;
  /// The share of the grid's memory that an earlier kernel cannot have left in
  /// L2.
  double ColdShare = 0;
};

} // namespace

/// The share of reuses that miss when this many times a cache's size came
/// between. Warps drift apart, which lets L1 keep a part of what is too large
/// for it.
static double l1MissShare(double Fills) {
  return Fills > 1 ? 1 - 1 / (Fills * Fills) : 0;
}

static double l2MissShare(double Fills) {
  constexpr double AllHit = 0.7, AllMiss = 1.4;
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
    double Moved = Times * Use.NewPairs * 2 * SectorBytes;
    R.BlockBytes += New;
    R.PairBytes += Moved;
    R.AskedBytes += Times * Use.Lanes * Bytes[Inst];
    R.DistinctBytes += Moved * (Use.Where == Space::Local
                                    ? Where.Resident * Device.Multiprocessors
                                    : blocksAlong(Run.BlockAxes[Inst]));
    NewToBlock +=
        Times * Use.NewToBlock *
        (Use.Where == Space::Local || Run.BlockAxes[Inst] ? 1
                                                          : 1 / Where.Resident);
    NewToWarp += Times * (Use.NewToBlock + Use.NewToWarp);
  });
  constexpr double LeastL1 = 16 * 1024;
  L1Bytes = std::max(
      LeastL1,
      T.UsableL1 *
          (1024 * Device.L1Kibibytes -
           Where.Resident * double(Facts.occupancy()->Demand.SharedBytes)));
  Crowding =
      LineBytes * Where.residentWarps() * NewToBlock / std::max(NewToWarp, 1.0);
  double Touched = 0;
  for (const Region &R : Regions)
    Touched += R.distinct();
  ColdShare = l2MissShare(std::max(Touched, Allocated) /
                          (T.WarmL2 * Device.L2Mebibytes * (1 << 20)));
}

/// Each slice of L2 serves its atomics one after the other: a sector at a time,
/// and each lane on one address apart. Addresses go to the slices in runs of
/// lines.
double CacheWalk::serialCycles(const Region &R, const MemoryUse &Use) const {
  constexpr double RunBytes = 512;
  double Runs = R.distinct() / RunBytes;
  if (Use.Lines == Use.Sectors && Use.Lines > 1)
    Runs = std::max<double>(Runs, Use.Lines / (RunBytes / LineBytes));
  double Slices = T.AtomicSlices * -std::expm1(-Runs / T.AtomicSlices);
  double Turns = std::min<double>(Use.Lanes, Use.Sectors * Use.Contenders);
  return T.AtomicInterval * Turns / std::max(1.0, Slices);
}

void CacheWalk::serveCached(unsigned Inst, const MemoryUse &Use, double Times,
                            Service &S, AccessTraffic &Sum) {
  const Region &R = regionOf(Inst, Use);
  double L2Size = Device.L2Mebibytes * (1 << 20);
  double Reused = Use.Sectors - Use.NewToBlock - Use.NewToWarp;
  double Between = Reused > 0 ? Use.ReuseDistance * Crowding : 0;
  double Evicted = R.distinct() > L1Bytes || Use.Where == Space::Local
                       ? l1MissShare(Between / L1Bytes)
                       : 0;
  double Refetched =
      Evicted *
      l2MissShare(std::min(R.distinct(), Between * Device.Multiprocessors *
                                             Use.Sectors / Use.Lines / 4) /
                  (0.8 * L2Size));

  // Blocks share what the grid reads more than once, in L2. If its addresses
  // are scattered over more than L2 holds, they share only what happens to be
  // there.
  double AllBlocks = R.PairBytes * Where.Blocks;
  double Unshared = AllBlocks > 0 ? std::min(1.0, R.distinct() / AllBlocks) : 0;
  bool IsScattered = Use.Lines == Use.Sectors && Use.Lines > 4;
  double FromDram = Use.Where == Space::Local
                        ? l2MissShare(R.distinct() / L2Size) / 2
                        : ColdShare * Unshared;
  if (IsScattered && Reused == 0 && R.PairBytes > 1.5 * R.BlockBytes)
    FromDram =
        std::max(FromDram, 1 - T.WarmL2 * L2Size / std::max(R.distinct(), 1.0));
  double Dram =
      SectorBytes * (2 * Use.NewPairs * FromDram + Reused * Refetched);
  if (IsScattered)
    Dram *= T.ScatterPenalty;
  // A sector that is written in part has to be read first.
  if (!Reads[Inst] && (R.AskedBytes < 0.9 * R.BlockBytes || Use.Contenders))
    Dram *= 2;

  // What fits in L1 comes to each multiprocessor once. Of a larger table it
  // keeps
  // lone sectors, each of which takes a whole line.
  double Fetched = 1;
  if (R.BlockBytes > 0 && Use.Where != Space::Local &&
      (R.distinct() < L1Bytes || IsScattered))
    Fetched = std::min(
        1.0,
        std::max(R.distinct() / (R.BlockBytes * Where.BlocksEach),
                 R.distinct() < L1Bytes ? 0 : 1 - L1Bytes / 4 / R.distinct()));
  double Missed =
      Reads[Inst]
          ? Use.NewToBlock * Fetched + Reused * Evicted
          : Use.Sectors - (Use.Contenders ? 0 : Use.Merged * T.MergedStores);
  double L2 =
      Missed * (Reads[Inst]
                    ? SectorBytes + T.RequestBytes * Use.Lines / Use.Sectors
                    : T.WrittenSectorBytes +
                          T.WriteRequestBytes * Use.Lines / Use.Sectors);
  double Dense = std::min(1.0, double(Use.Lanes) * Bytes[Inst] /
                                   (Use.Sectors * SectorBytes));
  Sum.L2Bytes += Times * L2;
  Sum.LeastL2Bytes += Times * L2 * Dense;
  Sum.DramBytes += Times * Dram;
  Sum.LeastDramBytes +=
      Times * Dram * std::min(1.0, R.AskedBytes / std::max(R.PairBytes, 1.0)) /
      (IsScattered ? T.ScatterPenalty : 1);
  if (Use.Contenders)
    Sum.SerialCycles += Times * serialCycles(R, Use);

  // Warps that share a sector run side by side, so all of them wait for it.
  bool IsNew = Use.NewToBlock || (Use.NewToWarp && !Use.AddressIsData);
  bool IsNewToL2 = Use.NewPairs || (IsNew && Use.Sectors > 1);
  S.Lines = Use.Lines;
  S.Latency = float(T.L1Latency + T.PassLatency * (Use.Passes - 1));
  S.FromL2 =
      float(Reads[Inst]
                ? std::max(Evicted,
                           IsNew ? std::min(1.0, Fetched * Where.Resident) : 0)
                : 1);
  // So do blocks, in the first wave; and the slowest sector counts.
  double Sharers = std::max(
      2.0 * Use.Lines,
      Run.BlockAxes[Inst] ? 0 : Where.Resident * Device.Multiprocessors);
  S.FromDram = float(std::min<double>(
      S.FromL2,
      std::max(Refetched, IsNewToL2 ? std::min(std::max(ColdShare, FromDram),
                                               Sharers * FromDram)
                                    : 0)));
}

void CacheWalk::fill(CacheModel &Into) {
  survey();
  Into.Services.resize(Run.Warps.size());
  Into.Traffic.resize(Units.size());
  forEachAccess(
      [&](size_t Warp, unsigned Inst, const MemoryUse &Use, double Times) {
        Service &S = Into.Services[Warp].emplace_back();
        AccessTraffic &Sum = Into.Traffic[Inst];
        // An access that no lane makes still takes its turn.
        if (!Use.Lanes) {
          Sum.Passes += Times * T.IdlePasses;
          Sum.LeastPasses += Times * T.IdlePasses;
          return;
        }
        double Asked = Use.Lanes * Bytes[Inst];
        S.Passes = Use.Passes;
        S.LeastPasses = std::min(S.Passes, float(std::ceil(Asked / LineBytes)));
        if (Use.Where == Space::Constant) {
          S.Passes *= 2;
          S.LeastPasses = 2;
          S.Latency =
              float(T.ConstantLatency + 2 * T.PassLatency * (Use.Passes - 1));
        } else if (Use.Where == Space::Shared) {

          S.Latency = float(T.SharedLatency * (Use.Contenders ? 2 : 1) +
                            T.PassLatency * Use.Passes);
        } else {
          S.Passes = std::max(S.Passes, float(Asked / LineBytes));
          serveCached(Inst, Use, Times, S, Sum);
        }
        Sum.Passes += Times * S.Passes;
        Sum.LeastPasses += Times * S.LeastPasses;
      });
}

CacheModel::CacheModel(const KernelFacts &Facts, const Gpu &Device,
                       ArrayRef<UnitUse> Units, const Placement &Where) {
  CacheWalk(Facts, Device, Units, Where).fill(*this);
}
