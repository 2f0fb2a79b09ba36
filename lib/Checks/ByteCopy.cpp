// byte-copy: one thread copies or fills a run of memory a byte at a time, which
// is what LLVM makes of a large memcpy or memset. A kernel in which each thread
// moves one byte is not this.

#include "Checks.h"
#include "Dataflow.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

namespace {

/// Fewer bytes than this, outside a loop, are a matter for narrow-access.
constexpr unsigned MinRunBytes = 8;

/// A byte store whose data is not computed.
struct ByteStore {
  unsigned Store = NoIndex;
  unsigned Load = NoIndex; ///< NoIndex for a fill.
};

/// The byte load that a store passes on, or NoIndex.
unsigned copiedLoad(const KernelFacts &Facts, ArrayRef<unsigned> Data) {
  unsigned Load = NoIndex;
  bool Computed = false;
  walkBack(Facts, Data, [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    if (I.isLoad() && I.accessBytes() == 1 && Load == NoIndex)
      Load = Index;
    else if (!I.isMove())
      Computed = true;
    return I.isMove();
  });
  return Computed ? NoIndex : Load;
}

/// Whether \p Stores, which share their data's kind and their loop, write one
/// run of bytes: a long one here, or one that the loop goes on with.
bool formsRun(const KernelFacts &Facts, ArrayRef<unsigned> Stores) {
  std::map<SmallVector<unsigned, 4>, std::vector<int64_t>> Offsets;
  for (unsigned Store : Stores)
    Offsets[addressOf(Facts, Store)].push_back(
        Facts.instruction(Store).address()->Value);
  unsigned Loop = Facts.loopOf(Stores.front());
  for (auto &[Base, Known] : Offsets) {
    llvm::sort(Known);
    for (unsigned At = MinRunBytes - 1; At < Known.size(); ++At)
      if (Known[At] - Known[At - (MinRunBytes - 1)] == MinRunBytes - 1)
        return true;
    for (unsigned Value : Base) {
      std::optional<int64_t> Step =
          Loop == NoIndex ? std::nullopt : stepOf(Facts, Value, Loop);
      if (Step && *Step && std::abs(*Step) <= int64_t(Stores.size()))
        return true;
    }
  }
  return false;
}

void report(const KernelFacts &Facts, ArrayRef<ByteStore> All, Subkind Form,
            std::vector<Observation> &Out) {
  DenseMap<unsigned, unsigned> LoadOf;
  // Stores from one base are one run, whatever lines ptxas has given them.
  std::map<SmallVector<unsigned, 4>, Group> ByBase;
  for (const ByteStore &S : All) {
    LoadOf[S.Store] = S.Load;
    ByBase[addressOf(Facts, S.Store)].push_back(S.Store);
  }
  Occurrences Stores;
  for (auto &[Base, Run] : ByBase)
    leadWithBusiestLine(Facts, Stores.emplace_back(std::move(Run)));
  bool Fill = Form == Subkind::ByteFill;
  for (Occurrences &Cause : foldByPlace(Facts, std::move(Stores))) {
    // A fill repeats one value, so its stores are kept apart by their data.
    std::map<std::pair<unsigned, unsigned>, Group> Parts;
    Group Written;
    for (const Group &Run : Cause)
      llvm::append_range(Written, Run);
    for (unsigned Store : Written) {
      unsigned Data = Facts.defUse().valueRead(
          Store, Facts.instruction(Store).data()->Base);
      Parts[{Facts.loopOf(Store), Fill ? Data : NoIndex}].push_back(Store);
    }
    if (llvm::none_of(Parts, [&](const auto &Part) {
          return formsRun(Facts, Part.second);
        }))
      continue;
    size_t Count = 0;
    Group Members = Written;
    for (unsigned Store : Written) {
      if (!Fill)
        Members.push_back(LoadOf[Store]);
      Count += Facts.loopOf(Store) == Facts.loopOf(Members.front());
    }

    Observation Seen = observe(Facts, Kind::ByteCopy, {Members}, Form);
    Seen.Found.Message = render(finding::ByteAtATime(
        Fill, Count,
        Seen.Found.Loop ? eachTrip(Facts, Seen) : finding::EachThread()));
    Seen.Found.Metrics["byte_stores"] = Written.size();
    Seen.Advice = {advice::MoveWide(Fill)};
    constexpr double MinShare = 0.03;
    constexpr double WordBytes = 4;
    bool Sure = !Facts.lanes().isTail(Members.front());
    grade(Facts, Seen, evidence(Sure, Sure && shareOf(Facts, Seen) >= MinShare),
          WhatIf().widen(Members, WordBytes).overlap(Members, WordBytes));
    Out.push_back(std::move(Seen));
  }
}

} // namespace

void checkByteCopy(const KernelFacts &Facts, std::vector<Observation> &Out) {
  std::vector<ByteStore> Copies, Fills;
  for (const Instruction &I : Facts.instructions()) {
    if (!I.isStore() || I.accessBytes() != 1 || !I.data() || !I.address() ||
        I.IsSpill || !runs(Facts, I.index()))
      continue;
    SmallVector<unsigned, 4> Data = valuesOf(Facts, I.index(), *I.data());
    unsigned Loop = Facts.loopOf(I.index());
    unsigned Load = copiedLoad(Facts, Data);
    if (Load != NoIndex && Facts.loopOf(Load) == Loop)
      Copies.push_back({I.index(), Load});
    else if (Loop == NoIndex || isInvariant(Facts, Data, Loop))
      Fills.push_back({I.index(), NoIndex});
  }
  report(Facts, Copies, Subkind::Plain, Out);
  report(Facts, Fills, Subkind::ByteFill, Out);
}

} // namespace gestell
