// Answers questions about lanes from the sample runs.

#include "Survey.h"
#include "llvm/ADT/bit.h"

using namespace gestell;
using namespace gestell::lanes;

struct LaneAnalysis::Results {
  struct OfInstruction {
    Visits Round; ///< With round sizes, small or large.
    bool SplitsWhenOdd = false;
    bool Tail = false;
    /// Its global side if it has one, and its shared side.
    unsigned Site = NoIndex;
    unsigned SharedSite = NoIndex;
  };

  void readVisits(const Survey &Runs);

  std::vector<OfInstruction> Instructions;
  std::vector<std::optional<AccessPattern>> Patterns;
  std::vector<std::optional<AccessPosition>> Positions;
};

static Visits visitsOf(ArrayRef<Trace> Traces, unsigned Index) {
  Visits All;
  for (const Trace &Run : Traces)
    All.add(Run.OfInstruction[Index]);
  return All;
}

/// If not, a product of sizes overflowed, and the runs missed the main path.
static bool reachesStore(const KernelFacts &Facts, ArrayRef<Trace> Traces) {
  return llvm::any_of(Facts.instructions(), [&](const Instruction &I) {
    return (I.isStore() || I.isAtomic()) && I.space() != Space::Local &&
           visitsOf(Traces, I.index()).Doubted == TakenPath;
  });
}

void LaneAnalysis::Results::readVisits(const Survey &Runs) {
  bool TrustLarge = reachesStore(Runs.Code.Facts, Runs.Large);
  bool TrustRound = TrustLarge || reachesStore(Runs.Code.Facts, Runs.Round);
  for (auto [Index, Known] : llvm::enumerate(Instructions)) {
    Visits Large = visitsOf(Runs.Large, Index);
    Visits Odd = visitsOf(Runs.Odd, Index);
    Known.Round = visitsOf(Runs.Round, Index);
    Known.Round.add(Large);
    Known.SplitsWhenOdd = Odd.Splits != 0;
    // A size can be round and still too small for a whole block.
    Known.Tail = Odd.Doubted == TakenPath &&
                 ((TrustRound && Known.Round.Doubted != TakenPath) ||
                  (TrustLarge && Large.Doubted >= OtherThreads));
    if (Known.Tail)
      Known.Round.Fullest = Odd.Fullest;
  }
}

LaneAnalysis::LaneAnalysis(const KernelFacts &Facts)
    : Found(std::make_unique<Results>()) {
  Found->Instructions.resize(Facts.instructions().size());
  if (Facts.instructions().empty() || Facts.launch().threads() == 0 ||
      !Facts.kernel().whyNotAnalysable().empty())
    return;
  Program Code(Facts);
  Survey Runs(Code);
  Found->readVisits(Runs);
  Found->Patterns = findPatterns(Runs);
  Found->Positions = findPositions(Runs);
  for (auto [Index, Site] : llvm::enumerate(Code.Sites)) {
    Found->Instructions[Site.Inst].Site = Index;
    if (Site.Shared)
      Found->Instructions[Site.Inst].SharedSite = Index;
  }
}

LaneAnalysis::~LaneAnalysis() = default;

template <typename T>
static const T *ofSite(const std::vector<std::optional<T>> &All,
                       unsigned Site) {
  if (Site == NoIndex)
    return nullptr;
  const std::optional<T> &Entry = All[Site];
  return Entry ? &*Entry : nullptr;
}

const AccessPattern *LaneAnalysis::access(unsigned Index) const {
  return ofSite(Found->Patterns, Found->Instructions[Index].Site);
}

const AccessPattern *LaneAnalysis::sharedAccess(unsigned Index) const {
  return ofSite(Found->Patterns, Found->Instructions[Index].SharedSite);
}

const AccessPosition *LaneAnalysis::position(unsigned Index) const {
  return ofSite(Found->Positions, Found->Instructions[Index].Site);
}

Uniformity LaneAnalysis::value(unsigned Index) const {
  const Visits &Seen = Found->Instructions[Index].Round;
  if (Seen.WritesDifferent)
    return Uniformity::Divergent;
  return Seen.WritesData || Seen.Doubted == NotReached ? Uniformity::Unknown
                                                       : Uniformity::Uniform;
}

Uniformity LaneAnalysis::branch(unsigned Index) const {
  const Results::OfInstruction &Known = Found->Instructions[Index];
  if (Known.Round.Splits)
    return Uniformity::Divergent;
  bool Seen = Known.Round.Tests || Known.Round.Doubted != NotReached;
  return !Seen || Known.Round.TestsData || Known.SplitsWhenOdd
             ? Uniformity::Unknown
             : Uniformity::Uniform;
}

bool LaneAnalysis::branchesOnData(unsigned Index) const {
  return Found->Instructions[Index].Round.TestsData;
}

double LaneAnalysis::splitShare(unsigned Index) const {
  const Visits &Seen = Found->Instructions[Index].Round;
  return Seen.Tests ? double(Seen.Splits) / Seen.Tests : 0;
}

std::optional<LaneMask> LaneAnalysis::activeLanes(unsigned Index) const {
  LaneMask Lanes = Found->Instructions[Index].Round.Fullest;
  return Lanes ? std::optional(Lanes) : std::nullopt;
}

bool LaneAnalysis::isTail(unsigned Index) const {
  return Found->Instructions[Index].Tail;
}

bool LaneAnalysis::isLeaderOnly(unsigned Index) const {
  return llvm::has_single_bit(Found->Instructions[Index].Round.Fullest);
}
