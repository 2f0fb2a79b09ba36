// Sorts accesses into sets at fixed distances, and cuts each set into windows.
// A window is aligned in every lane, so what a stencil reads is not one.

#include "Neighbours.h"
#include "Alignment.h"
#include "Dataflow.h"
#include "gestell/Analysis/Lanes.h"
#include "llvm/ADT/BitVector.h"

namespace gestell {

namespace {

/// Accesses with equal keys are a fixed distance apart, and run together.
struct NeighbourKey {
  unsigned Stretch = 0; ///< Between two barriers or calls.
  unsigned Loop = NoIndex;
  StringRef Opcode;
  /// The lanes' addresses or, where data decides those, the registers.
  uint64_t Family = 0;
  SmallVector<unsigned, 4> Base;
  /// The lanes that a mask lets through or, failing that, the block and guard.
  LaneMask Lanes = 0;
  std::tuple<unsigned, unsigned, bool> Path;

  auto tied() const {
    return std::tie(Stretch, Loop, Opcode, Family, Base, Lanes, Path);
  }
  bool operator<(const NeighbourKey &Other) const {
    return tied() < Other.tied();
  }
};

/// Instructions by offset. Of two at one offset, the first stays.
using NeighbourSet = std::map<uint64_t, unsigned>;

bool mayWiden(const KernelFacts &Facts, const Instruction &I) {
  // A volatile or an acquiring access has to stay as it is.
  return I.isAny({"LDG", "STG", "LDS", "STS", "LD", "ST"}) && I.address() &&
         I.accessBytes() < WidestAccess && !I.has("STRONG") && !I.has("MMIO") &&
         !I.IsLibrary && runs(Facts, I.index()) &&
         !(Facts.ptxOf(I.index()) && Facts.ptxOf(I.index())->has("volatile"));
}

/// Whether data decides if an instruction runs, by its guard or by one of the
/// nearest branches above it.
bool runsOnData(const KernelFacts &Facts, unsigned Index) {
  constexpr unsigned Nearest = 4;
  const ControlFlow &Flow = Facts.flow();
  unsigned Own = Flow.blockOf(Index);
  unsigned Above = Flow.block(Own).Dominator;
  for (unsigned Step = 0; Step != Nearest && Above != NoIndex; ++Step) {
    if (!Flow.postDominates(Own, Above) &&
        Facts.lanes().branchesOnData(Flow.block(Above).last()))
      return true;
    Above = Flow.block(Above).Dominator;
  }
  return Facts.lanes().branchesOnData(Index);
}

/// With \p AnyPath, only loads, under whatever conditions they run.
std::map<NeighbourKey, NeighbourSet> findNeighbours(const KernelFacts &Facts,
                                                    bool AnyPath) {
  std::map<NeighbourKey, NeighbourSet> Sets;
  unsigned Stretch = 0;
  for (const Instruction &I : Facts.instructions()) {
    unsigned Index = I.index();
    if ((I.isBarrier() || I.is("MEMBAR") || I.isReturn() ||
         (I.isCall() && I.Targets.empty())) &&
        runs(Facts, Index))
      ++Stretch;
    if (!mayWiden(Facts, I) || (AnyPath && !I.isLoad()))
      continue;
    NeighbourKey Key{Stretch, Facts.loopOf(Index), I.Opcode};
    const AccessPosition *At = Facts.lanes().position(Index);
    if (At)
      Key.Family = At->Family;
    else
      Key.Base = addressOf(Facts, Index);
    if (AnyPath)
      Key.Lanes = AllLanes;
    else if (At && At->Lanes && !runsOnData(Facts, Index))
      Key.Lanes = At->Lanes;
    else
      Key.Path = {Facts.flow().blockOf(Index),
                  I.isPredicated() ? Facts.defUse().valueRead(Index, I.Guard)
                                   : NoIndex,
                  I.GuardInverted};
    Sets[Key].emplace(At ? At->Offset : I.address()->Value, Index);
  }
  return Sets;
}

class WindowCutter {
public:
  explicit WindowCutter(const KernelFacts &Facts)
      : Facts(Facts), Taken(Facts.instructions().size()) {}

  /// Takes each window of \p Bytes with several free accesses that \p Accept.
  void cut(const NeighbourSet &Set, unsigned Bytes,
           function_ref<bool(const AdjacentRun &)> Accept);

  std::vector<AdjacentRun> Runs;

private:
  unsigned alignmentOf(unsigned Index) const {
    const AccessPosition *At = Facts.lanes().position(Index);
    return At ? At->Alignment : provenAlignment(Facts, Index);
  }

  const KernelFacts &Facts;
  llvm::BitVector Taken;
};

void WindowCutter::cut(const NeighbourSet &Set, unsigned Bytes,
                       function_ref<bool(const AdjacentRun &)> Accept) {
  for (auto Next = Set.begin(); Next != Set.end();) {
    uint64_t Window = Next->first / Bytes;
    AdjacentRun Run{{}, Bytes};
    unsigned End = 0;
    for (; Next != Set.end() && Next->first / Bytes == Window; ++Next) {
      unsigned Start = Next->first % Bytes;
      unsigned Width = Facts.instruction(Next->second).accessBytes();
      if (Taken[Next->second] || Start < End || Start + Width > Bytes)
        continue;
      Run.Accesses.push_back(Next->second);
      Run.CoveredBytes += Width;
      End = Start + Width;
    }
    if (Run.Accesses.size() < 2 || !Accept(Run) ||
        alignmentOf(Run.Accesses.front()) < Bytes)
      continue;
    for (unsigned Index : Run.Accesses)
      Taken.set(Index);
    Runs.push_back(std::move(Run));
  }
}

} // namespace

std::vector<AdjacentRun> findAdjacentRuns(const KernelFacts &Facts) {
  WindowCutter Cutter(Facts);
  auto IsWhole = [](const AdjacentRun &Run) {
    return Run.CoveredBytes == Run.WindowBytes;
  };
  auto LacksAQuarter = [](const AdjacentRun &Run) {
    return 4 * Run.CoveredBytes == 3 * Run.WindowBytes;
  };
  // Where one load of a vector always runs, the rest come with it for free,
  // even if a pass sank them under a condition.
  auto FollowsFirst = [&](const AdjacentRun &Run) {
    unsigned First = *llvm::min_element(Run.Accesses);
    return IsWhole(Run) && !Facts.instruction(First).isPredicated() &&
           llvm::all_of(Run.Accesses, [&](unsigned Index) {
             return Index == First || (Facts.flow().precedes(First, Index) &&
                                       !Facts.lanes().isTail(Index));
           });
  };
  for (const auto &[Key, Set] : findNeighbours(Facts, /*AnyPath=*/true))
    Cutter.cut(Set, WidestAccess, FollowsFirst);
  for (const auto &[Key, Set] : findNeighbours(Facts, /*AnyPath=*/false)) {
    Cutter.cut(Set, WidestAccess, IsWhole);
    Cutter.cut(Set, WidestAccess, LacksAQuarter);
    for (unsigned Bytes = WidestAccess / 2; Bytes > 1; Bytes /= 2)
      Cutter.cut(Set, Bytes, IsWhole);
  }
  llvm::sort(Cutter.Runs, [](const AdjacentRun &A, const AdjacentRun &B) {
    return A.Accesses < B.Accesses;
  });
  return std::move(Cutter.Runs);
}

} // namespace gestell
