// narrow-access: one thread makes several accesses to adjacent bytes that one
// wider access could make. The run must start at a multiple of its length in
// every lane, so the neighbours that a stencil reads are not this.

#include "Alignment.h"
#include "Dataflow.h"
#include "Traffic.h"
#include "llvm/ADT/bit.h"

namespace gestell {

namespace {

/// Accesses with equal keys differ in nothing but a fixed offset.
struct NeighbourKey {
  unsigned Stretch = 0; ///< Between two barriers or calls.
  unsigned Loop = NoIndex;
  StringRef Opcode;
  unsigned Bytes = 0;
  /// The lanes' addresses or, where data decides those, the registers.
  uint64_t Family = 0;
  SmallVector<unsigned, 4> Base;
  /// The lanes that a mask lets through or, failing that, the block and guard.
  LaneMask Lanes = 0;
  std::tuple<unsigned, unsigned, bool> Path;

  auto tied() const {
    return std::tie(Stretch, Loop, Opcode, Bytes, Family, Base, Lanes, Path);
  }
  bool operator<(const NeighbourKey &Other) const {
    return tied() < Other.tied();
  }
};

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

/// Each set of neighbours, by offset. Of two at one offset, the first stays.
std::map<NeighbourKey, std::map<int64_t, unsigned>>
findNeighbours(const KernelFacts &Facts) {
  std::map<NeighbourKey, std::map<int64_t, unsigned>> Sets;
  unsigned Stretch = 0;
  for (const Instruction &I : Facts.instructions()) {
    unsigned Index = I.index();
    if ((I.isBarrier() || I.is("MEMBAR") || I.isReturn() ||
         (I.isCall() && I.Targets.empty())) &&
        runs(Facts, Index))
      ++Stretch;
    if (!mayWiden(Facts, I))
      continue;
    NeighbourKey Key{Stretch, Facts.loopOf(Index), I.Opcode, I.accessBytes()};
    const AccessPosition *At = Facts.lanes().position(Index);
    if (At)
      Key.Family = At->Family;
    else
      Key.Base = addressOf(Facts, Index);
    if (At && At->Lanes && !runsOnData(Facts, Index))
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

/// Cuts a set of neighbours into the widest aligned runs that it has.
void findRuns(const KernelFacts &Facts, unsigned Bytes,
              const std::map<int64_t, unsigned> &ByOffset, Occurrences &Runs) {
  for (auto First = ByOffset.begin(); First != ByOffset.end();) {
    Group Run;
    for (auto Next = First;
         Next != ByOffset.end() && Run.size() * Bytes < WidestAccess &&
         uint64_t(Next->first) - uint64_t(First->first) == Run.size() * Bytes;
         ++Next)
      Run.push_back(Next->second);
    size_t Count = llvm::bit_floor(Run.size());
    if (Count > 1) {
      const AccessPosition *At = Facts.lanes().position(Run.front());
      unsigned Aligned =
          At ? At->Alignment : provenAlignment(Facts, Run.front());
      Count = std::clamp<size_t>(Aligned / Bytes, 1, Count);
    }
    if (Count > 1)
      Runs.emplace_back(ArrayRef(Run).take_front(Count));
    std::advance(First, Count);
  }
}

unsigned widthOf(const KernelFacts &Facts, const Group &Run) {
  return Run.size() * Facts.instruction(Run.front()).accessBytes();
}

/// Whether it takes no more than an aligned pointer for \p Run to be aligned.
bool isSurelyAligned(const KernelFacts &Facts, const Group &Run) {
  const AccessPosition *At = Facts.lanes().position(Run.front());
  const AccessPattern *P = Facts.lanes().access(Run.front());
  if (!At || provenAlignment(Facts, Run.front()) >= widthOf(Facts, Run))
    return true;
  // With one address for the warp, no distance between lanes shows anything.
  return P && (P->Shared || P->pieces(1) > 1) &&
         At->SureAlignment >= widthOf(Facts, Run);
}

bool mattersWhenNarrow(const KernelFacts &Facts, const Observation &Seen) {
  const Group &Run = Seen.Groups.front();
  const LaneAnalysis &Lanes = Facts.lanes();
  unsigned Leader = Run.front();
  constexpr int FewLanes = 8;
  constexpr double FewWarps = 0.25;
  const AccessPattern *P = Lanes.access(Leader);
  if (!isHot(Facts, Leader) || !isSurelyAligned(Facts, Run) ||
      llvm::popcount(Lanes.activeLanes(Leader).value_or(0)) < FewLanes ||
      (P && P->WarpShare < FewWarps))
    return false;
  // Shared memory and a single address cost little more than an issue slot.
  if (P && P->pieces(1) == 1)
    return isInHotLoop(Facts, Leader) && shareOf(Facts, Seen) >= 0.1;
  bool Shared = Facts.instruction(Leader).space() == Space::Shared;
  return shareOf(Facts, Seen) >= (Shared ? 0.05 : 0.005);
}

} // namespace

void checkNarrowAccess(const KernelFacts &Facts,
                       std::vector<Observation> &Out) {
  Occurrences Runs;
  for (const auto &[Key, ByOffset] : findNeighbours(Facts))
    findRuns(Facts, Key.Bytes, ByOffset, Runs);
  llvm::sort(Runs);

  for (Occurrences &Cause : foldByPlace(Facts, std::move(Runs))) {
    Observation Seen = observe(Facts, Kind::NarrowAccess, std::move(Cause));
    const Group &Run = Seen.Groups.front();
    const Instruction &First = Facts.instruction(Run.front());
    unsigned Wide = widthOf(Facts, Run);
    bool Masked = llvm::any_of(Run, [&](unsigned Index) {
      const Instruction &I = Facts.instruction(Index);
      return I.Guard != First.Guard ||
             Facts.flow().blockOf(Index) != Facts.flow().blockOf(Run.front());
    });
    Finding &Found = Seen.Found;
    Found.Message =
        text("{0} adjacent {1}-bit {2}s could be one of {3} bits", Run.size(),
             8 * First.accessBytes(), accessNoun(First), 8 * Wide);
    if (!isSurelyAligned(Facts, Run))
      Found.Message += text(", if the sizes given at run time keep them "
                            "aligned to {0} bytes",
                            Wide);
    if (Seen.Groups.size() > 1)
      Found.Message += text(" ({0} such runs)", Seen.Groups.size());
    Found.Metrics["bytes"] = First.accessBytes();
    Found.Metrics["wide_bytes"] = Wide;
    Found.Metrics["accesses"] = double(Found.Offsets.size());
    Found.Metrics["wide_accesses"] = double(Seen.Groups.size());
    Found.Remedy.Text =
        text("{0}move the {1} bytes as one value of a type that is aligned to "
             "{1}",
             Masked ? "test the bound once for the whole run, and " : "", Wide);
    grade(Facts, Seen, mattersWhenNarrow(Facts, Seen), double(Run.size()));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
