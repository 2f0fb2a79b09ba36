// Sums up the executions of each access, and finds what its counts rest on by
// changing one sample at a time.

#include "Survey.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;
using namespace gestell::lanes;

namespace {

class PatternFinder {
public:
  explicit PatternFinder(const Survey &Runs)
      : Runs(Runs), Code(Runs.Code), Patterns(Code.Sites.size()),
        TermsOf(Code.Sites.size()) {}
  std::vector<std::optional<AccessPattern>> run();

private:
  AccessPattern patternOf(unsigned Site, const Touch &At) const;
  std::optional<AccessPattern> summarise(ArrayRef<Trace> Traces,
                                         unsigned Site) const;
  uint64_t changedStride(ArrayRef<Trace> Changed, unsigned Site) const;
  bool walksAlongRows(unsigned Site, uint64_t Pitch) const;
  void findPremises();
  void nameTerms(SmallVector<unsigned> Sites);
  void tryOtherBlocks();
  void tryBlock(const Dim3 &Block);
  void findSectorUse(const Trace &Run);
  bool isWasteful(unsigned Site) const {
    return Patterns[Site] && Patterns[Site]->Actual > Patterns[Site]->Ideal;
  }

  const Survey &Runs;
  const Program &Code;
  std::vector<std::optional<AccessPattern>> Patterns;
  std::vector<Terms> TermsOf;
};

} // namespace

AccessPattern PatternFinder::patternOf(unsigned Site, const Touch &At) const {
  const Instruction &I = Code.Facts.instruction(Code.Sites[Site].Inst);
  AccessPattern P;
  P.Shared = Code.Sites[Site].Shared;
  P.Store = I.isStore() || (I.isAsyncCopy() && P.Shared);
  P.Atomic = I.isAtomic();
  P.Matrix = I.isAny({"LDSM", "STSM"});
  P.Bytes = I.accessBytes();
  P.Active = At.Active;
  constexpr unsigned MatrixRows = 8;
  if (P.Matrix && I.data())
    P.Active &= llvm::maskTrailingOnes<LaneMask>(MatrixRows * I.data()->Width);
  // Addresses may wrap below zero, so they are ordered as signed numbers.
  int64_t Least = INT64_MAX;
  for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
    if (P.isActive(Lane))
      Least = std::min(Least, int64_t(At.Addresses[Lane]));
  P.Base = uint64_t(Least) & ~uint64_t(LineBytes - 1);
  for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
    if (P.isActive(Lane))
      P.Offsets[Lane] = int64_t((At.Addresses[Lane] - P.Base) & (~0ULL >> 8));
  return P;
}

/// The execution that is nearest to the mean, with the mean's counts. Only the
/// least doubted executions count.
std::optional<AccessPattern> PatternFinder::summarise(ArrayRef<Trace> Traces,
                                                      unsigned Site) const {
  Doubt Least = NotReached;
  for (const Trace &Run : Traces)
    for (const Touch &At : Run.OfSite[Site])
      Least = std::min(Least, At.Doubted);
  SmallVector<std::pair<const Touch *, unsigned>> Counted;
  AccessCounts Sum;
  for (const Trace &Run : Traces) {
    for (const Touch &At : Run.OfSite[Site]) {
      // The first trip can be known where the later ones follow data.
      if (!At.isKnown() && At.Doubted <= Least + OtherArguments)
        return std::nullopt;
      if (At.Doubted != Least)
        continue;
      AccessCounts Own = patternOf(Site, At).count();
      Counted.emplace_back(&At, Own.Actual);
      Sum = {Sum.Actual + Own.Actual, Sum.Ideal + Own.Ideal};
    }
  }
  if (Sum.Actual == 0)
    return std::nullopt;
  unsigned Mean = llvm::divideNearest(Sum.Actual, Counted.size());
  auto Distance = [&](const auto &Entry) {
    return std::make_pair(llvm::AbsoluteDifference(Entry.second, Mean),
                          -llvm::popcount(Entry.first->Active));
  };
  const Touch *Typical =
      llvm::min_element(Counted, [&](const auto &A, const auto &B) {
        return Distance(A) < Distance(B);
      })->first;
  AccessPattern P = patternOf(Site, *Typical);
  P.Actual = std::max(Mean, 1U);
  P.Ideal =
      std::max<unsigned>(llvm::divideNearest(Sum.Ideal, Counted.size()), 1);
  return P;
}

/// A distance between two lanes, with round sizes, that is another in the
/// \p Changed runs; 1 for one that was zero, and 0 if there is none.
uint64_t PatternFinder::changedStride(ArrayRef<Trace> Changed,
                                      unsigned Site) const {
  for (auto [Witness, Run] : llvm::zip_equal(Runs.Witnesses, Changed)) {
    for (auto [Before, After] :
         llvm::zip(Runs.Round[Witness].OfSite[Site], Run.OfSite[Site])) {
      LaneMask Both = Before.Active & After.Active & Before.Known;
      if (Both & ~After.Known)
        return 1;
      unsigned First = llvm::countr_zero(Both);
      for (LaneMask Rest = Both; Rest; Rest &= Rest - 1) {
        unsigned Lane = llvm::countr_zero(Rest);
        uint64_t Stride = Before.Addresses[Lane] - Before.Addresses[First];
        if (Stride != After.Addresses[Lane] - After.Addresses[First])
          return std::max<uint64_t>(std::min(Stride, 0 - Stride), 1);
      }
    }
  }
  return 0;
}

/// All that is made of round sizes is a multiple of a quarter of one. If the
/// rest of the address changes, then lanes, warps or trips move inside a row.
bool PatternFinder::walksAlongRows(unsigned Site, uint64_t Pitch) const {
  constexpr uint64_t Unit = RoundSize / 4;
  if (Pitch < RoundSize || Pitch % Unit != 0)
    return false;
  std::optional<uint64_t> Column;
  for (const Trace &Run : Runs.Round)
    for (const Touch &At : Run.OfSite[Site])
      for (LaneMask Rest = At.Active & At.Known; Rest; Rest &= Rest - 1) {
        uint64_t Own = At.Addresses[llvm::countr_zero(Rest)] % Unit;
        if (Column.value_or(Own) != Own)
          return true;
        Column = Own;
      }
  return false;
}

void PatternFinder::findPremises() {
  std::map<Terms, std::vector<Trace>> Changed;
  auto DependsOn = [&](unsigned Site, Terms Term) {
    if (!(TermsOf[Site] & Term))
      return false;
    if (!Changed.count(Term))
      Changed[Term] = Runs.rerun([&](World &W) { W.Enlarged = Term; });
    return changedStride(Changed[Term], Site) != 0;
  };
  SmallVector<unsigned> Unnamed;
  for (auto [Site, P] : llvm::enumerate(Patterns)) {
    uint64_t Pitch = P ? changedStride(Runs.Large, Site) : 0;
    if (!Pitch)
      continue;
    if (DependsOn(Site, DataTerm)) {
      P.reset();
      continue;
    }
    // Other blocks walk along a row as long as the grid.
    if (DependsOn(Site, GridTerm)) {
      P->RestsOn = Premise::RowPitch;
      P->Condition = text("if the grid is {0} blocks wide", UsualGrid);
      continue;
    }
    P->RestsOn =
        walksAlongRows(Site, Pitch) ? Premise::RowPitch : Premise::Stride;
    P->Condition = text("if the sizes given at run time are {0}", RoundSize);
    if (isWasteful(Site))
      Unnamed.push_back(Site);
  }
  nameTerms(std::move(Unnamed));
}

/// "step" or "parameter 3", for the one word that has \p Term; else nothing.
static std::string nameOfTerm(const KernelFacts &Facts, Terms Term) {
  const Kernel &K = Facts.kernel();
  SmallVector<std::string, 1> Names;
  for (auto [Index, P] : llvm::enumerate(K.Parameters))
    for (unsigned Byte = 0; Byte < P.Size && Names.size() < 2; Byte += 4) {
      if (parameterTerm(P.Offset + Byte) != Term)
        continue;
      const ArgumentField *Field = Facts.launch().fieldAt(K, P.Offset + Byte);
      Names.push_back(
          Field && !Field->Name.empty() ? Field->Name
          : P.Size > 8
              ? text("the field at byte {0} of parameter {1}", Byte, Index + 1)
              : text("parameter {0}", Index + 1));
    }
  return Names.size() == 1 ? Names.front() : "";
}

void PatternFinder::nameTerms(SmallVector<unsigned> Sites) {
  // Words of their own are the likelier strides; pointers come last.
  const Kernel &K = Code.Facts.kernel();
  SmallVector<Terms> Candidates;
  for (bool Long : {false, true})
    for (const Parameter &P : llvm::reverse(K.Parameters))
      for (unsigned Byte = 0; (P.Size > 4) == Long && Byte < P.Size;
           Byte += P.Size == 8 ? 8 : 4)
        Candidates.push_back(parameterTerm(P.Offset + Byte));
  unsigned RunsLeft = 8;
  for (Terms Term : Candidates) {
    auto MayDepend = [&](unsigned Site) { return (TermsOf[Site] & Term) != 0; };
    if (llvm::none_of(Sites, MayDepend))
      continue;
    std::string Name = nameOfTerm(Code.Facts, Term);
    if (Name.empty() || RunsLeft-- == 0)
      return;
    std::vector<Trace> Changed =
        Runs.rerun([&](World &W) { W.Enlarged = Term; });
    llvm::erase_if(Sites, [&](unsigned Site) {
      if (!MayDepend(Site) || !changedStride(Changed, Site))
        return false;
      Patterns[Site]->Condition = text("if {0} is {1}", Name, RoundSize);
      return true;
    });
  }
}

/// If nobody gave the block and the kernel uses more than one axis, then waste
/// that a likely block would not have is no more than a guess.
void PatternFinder::tryOtherBlocks() {
  const KernelFacts &Facts = Code.Facts;
  auto ReadsOtherAxis = [](const Instruction &I) {
    return I.Text.contains("SR_TID.Y") || I.Text.contains("SR_TID.Z");
  };
  if (!Facts.launch().isAssumed() ||
      llvm::none_of(Facts.instructions(), ReadsOtherAxis) ||
      llvm::none_of(llvm::seq<unsigned>(Patterns.size()),
                    [&](unsigned Site) { return isWasteful(Site); }))
    return;
  for (Dim3 Block : {Dim3{16, 16, 1}, Dim3{8, 8, 4}, Dim3{1, 256, 1}})
    tryBlock(Block);
}

/// A block is not likely if it makes a good access bad.
void PatternFinder::tryBlock(const Dim3 &Block) {
  std::vector<Trace> Other = Runs.rerun([&](World &W) {
    W.Block = Block;
    W.Warp %= Block[0] * Block[1] * Block[2] / WarpLanes;
  });
  auto Waste = [](const AccessPattern &P) {
    return double(P.Actual) / P.Ideal;
  };
  constexpr double Tolerable = 2;
  SmallVector<AccessPattern *> Cured;
  for (auto [Site, Here] : llvm::enumerate(Patterns)) {
    std::optional<AccessPattern> There = summarise(Other, Site);
    if (!Here || !There)
      continue;
    if (Waste(*There) > Tolerable && Waste(*Here) < Tolerable)
      return;
    // A squarish block brings any column in global memory down to twice its
    // ideal.
    bool IsGood = Block[0] == 1 || Here->Shared ? Waste(*There) <= Tolerable
                                                : Waste(*There) < Tolerable;
    if (IsGood && Waste(*There) < Waste(*Here))
      Cured.push_back(&*Here);
  }
  const Dim3 &Assumed = *Code.Facts.launch().Block;
  for (AccessPattern *P : Cured) {
    P->RestsOn = Premise::BlockShape;
    P->Condition = text("if the block is {0} x {1} x {2}", Assumed[0],
                        Assumed[1], Assumed[2]);
  }
}

/// All pointers have the same sample, so the parameters that can hold one tell
/// arrays apart.
void PatternFinder::findSectorUse(const Trace &Run) {
  Terms Pointers = 0;
  for (const Parameter &P : Code.Facts.kernel().Parameters)
    for (unsigned Byte = 0; Byte + 8 <= P.Size; Byte += 8)
      Pointers |= parameterTerm(P.Offset + Byte);
  DenseMap<std::pair<Terms, uint64_t>, uint32_t> Used;
  auto ForEachSector = [&](unsigned Site, const Touch &At, auto Visit) {
    const AccessPattern &P = *Patterns[Site];
    Terms Array = (At.From & Pointers) << 1 | Terms(P.Store);
    for (LaneMask Rest = At.Active; Rest; Rest &= Rest - 1) {
      uint64_t Address = At.Addresses[llvm::countr_zero(Rest)];
      Visit(Used[{Array, Address / SectorBytes}],
            llvm::maskTrailingOnes<uint32_t>(std::min(P.Bytes, SectorBytes))
                << Address % SectorBytes);
    }
  };
  SmallVector<unsigned> Sites;
  for (auto [Site, P] : llvm::enumerate(Patterns))
    if (isWasteful(Site) && !P->Shared && !Run.OfSite[Site].empty())
      Sites.push_back(Site);
  for (unsigned Site : Sites)
    ForEachSector(Site, Run.OfSite[Site].front(),
                  [](uint32_t &Sector, uint32_t Bytes) { Sector |= Bytes; });
  for (unsigned Site : Sites) {
    const Touch &First = Run.OfSite[Site].front();
    double Bytes = 0;
    ForEachSector(Site, First, [&](uint32_t Sector, uint32_t) {
      Bytes += llvm::popcount(Sector);
    });
    Patterns[Site]->SectorUse =
        Bytes / SectorBytes / llvm::popcount(First.Active);
  }
}

std::vector<std::optional<AccessPattern>> PatternFinder::run() {
  ArrayRef<Trace> FirstBlock =
      ArrayRef(Runs.Round).take_front(Runs.FirstBlockWarps);
  for (auto [Site, P] : llvm::enumerate(Patterns)) {
    P = summarise(Runs.Round, Site);
    if (!P)
      continue;
    for (const Trace &Run : Runs.Round)
      for (const Touch &At : Run.OfSite[Site])
        TermsOf[Site] |= At.From;
    double Warps = llvm::count_if(FirstBlock, [Site = Site](const Trace &Run) {
      return !Run.OfSite[Site].empty();
    });
    P->WarpShare = std::max(Warps, 1.0) / double(FirstBlock.size());
  }
  findPremises();
  tryOtherBlocks();
  for (unsigned Witness : llvm::reverse(Runs.Witnesses))
    findSectorUse(Runs.Round[Witness]);
  return std::move(Patterns);
}

std::vector<std::optional<AccessPattern>>
lanes::findPatterns(const Survey &Runs) {
  return PatternFinder(Runs).run();
}
