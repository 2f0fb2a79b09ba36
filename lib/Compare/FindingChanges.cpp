// The findings that came, went, grew or shrank. Improvements are the
// regressions of the opposite diff, so one search serves both.

#include "FindingChanges.h"
#include "LoopPairs.h"
#include "Operations.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Report/Kinds.h"

namespace gestell {
namespace {

using FindingList = SmallVector<const Finding *>;

/// Finds what is worse in one kernel than in the other.
class WorseFindings {
public:
  WorseFindings(const KernelDiff &D, LineMap &Lines, bool InNew)
      : D(D), Lines(Lines), InNew(InNew), Own(InNew ? *D.New : *D.Old),
        Other(InNew ? *D.Old : *D.New) {}

  std::vector<Change> find();

private:
  Kinship relate(const Finding &Mine, const Finding &Theirs);
  FindingList counterparts(const Finding &Mine);
  const LoopDiff *pairOf(std::optional<unsigned> Loop, bool OfNew) const;
  bool isUncoveredByUnrolling(const Finding &F) const;
  bool overheadGrew(const Finding &F) const;
  bool counts(const Finding &F) const;
  std::optional<Change> growth(const Finding &F,
                               const FindingList &Theirs) const;

  const KernelDiff &D;
  LineMap &Lines;
  bool InNew;
  const KernelReport &Own;
  const KernelReport &Other;
};

/// How bad a finding is.
struct Extent {
  double Amount = 0;
  StringRef Unit;
  /// The least growth that is more than a scheduler's whim.
  double Step = 0;
};

} // namespace

/// A silenced finding is still there: it neither came nor went.
static FindingList findingsOfKind(const KernelReport &K, Kind What) {
  FindingList Found;
  for (const Finding &F : llvm::concat<const Finding>(K.Findings, K.Silenced))
    if (F.What == What)
      Found.push_back(&F);
  return Found;
}

Kinship WorseFindings::relate(const Finding &Mine, const Finding &Theirs) {
  if (hasTrait(Mine.What, trait::Pressure))
    return Kinship::Same;
  const Finding &Old = InNew ? Theirs : Mine, &New = InNew ? Mine : Theirs;
  Kinship Best = Kinship::None;
  for (const SourceLine &A :
       llvm::concat<const SourceLine>(ArrayRef(Old.Source), Old.AlsoAt))
    for (const SourceLine &B :
         llvm::concat<const SourceLine>(ArrayRef(New.Source), New.AlsoAt))
      Best = std::max(Best, Lines.relate(A, B));
  // Line tables and a ledger place inlined code differently.
  if (Best == Kinship::None && D.SameSource &&
      llvm::is_contained(Own.Stages, "llvm") !=
          llvm::is_contained(Other.Stages, "llvm"))
    return Kinship::Unknown;
  // Two compiles of one loop can pin its fault on different lines.
  if (Best == Kinship::None && Old.Loop && New.Loop &&
      Lines.relate(D.Old->Loops[*Old.Loop].Source,
                   D.New->Loops[*New.Loop].Source) != Kinship::None)
    return Kinship::Unknown;
  return Best;
}

/// Compilers fold copies differently, so one finding may answer to several.
FindingList WorseFindings::counterparts(const Finding &Mine) {
  FindingList Rivals = findingsOfKind(Own, Mine.What), Found;
  for (const Finding *Theirs : findingsOfKind(Other, Mine.What)) {
    Kinship Tie = relate(Mine, *Theirs);
    auto IsCloser = [&](const Finding *Rival) {
      return relate(*Rival, *Theirs) > Tie;
    };
    if (Tie != Kinship::None && llvm::none_of(Rivals, IsCloser))
      Found.push_back(Theirs);
  }
  return Found;
}

/// The source loop that the machine loop \p Loop of one side belongs to.
const LoopDiff *WorseFindings::pairOf(std::optional<unsigned> Loop,
                                      bool OfNew) const {
  if (!Loop)
    return nullptr;
  const SourceLine &Place = (OfNew ? D.New : D.Old)->Loops[*Loop].Source;
  for (const LoopDiff &Pair : D.Loops)
    if (const std::optional<LoopSide> &Side = OfNew ? Pair.New : Pair.Old;
        Side &&
        (Place ? onSameLine(Side->Source, Place) : Side->Index == *Loop))
      return &Pair;
  return nullptr;
}

/// Unrolling puts the loads of several iterations side by side, where a check
/// can see that they are narrow or serial. They were so before.
bool WorseFindings::isUncoveredByUnrolling(const Finding &F) const {
  if (!hasTrait(F.What, trait::ShownByUnrolling))
    return false;
  auto Twin =
      llvm::find_if(Other.Instructions, [&](const InstructionReport &I) {
        return I.Job == Role::Memory && I.Loop &&
               (InNew ? Lines.relate(I.Source, F.Source)
                      : Lines.relate(F.Source, I.Source)) == Kinship::Same;
      });
  const LoopDiff *Loop =
      Twin == Other.Instructions.end() ? nullptr : pairOf(Twin->Loop, !InNew);
  if (!Loop)
    return false;
  const std::optional<LoopSide> &Mine = InNew ? Loop->New : Loop->Old;
  const LoopSide &Theirs = InNew ? *Loop->Old : *Loop->New;
  return !Mine || (Mine->Unroll > Theirs.Unroll &&
                   Mine->perIteration() <= Theirs.perIteration());
}

/// A note on moves or address arithmetic is raised by their share of the code,
/// which also rises when other code goes.
bool WorseFindings::overheadGrew(const Finding &F) const {
  constexpr double LeastRatio = 1.05;
  const LoopDiff *Loop = pairOf(F.Loop, InNew);
  if (!Loop) {
    Role Job = F.What == Kind::RedundantMove ? Role::Move : Role::Integer;
    auto Count = [&](const KernelReport &K) {
      return static_cast<double>(llvm::count_if(
          K.Instructions, [&](auto &I) { return I.Job == Job; }));
    };
    return Count(Own) > LeastRatio * Count(Other);
  }
  if (!Loop->Old || !Loop->New)
    return false;
  const LoopSide &Mine = InNew ? *Loop->New : *Loop->Old;
  const LoopSide &Theirs = InNew ? *Loop->Old : *Loop->New;
  return Mine.perIteration() >= LeastRatio * Theirs.perIteration();
}

/// A note counts only if it marks a cost on a path that runs.
bool WorseFindings::counts(const Finding &F) const {
  if (isUncoveredByUnrolling(F))
    return false;
  if (isWarningAtHeart(F))
    return true;
  if (D.Result == Verdict::SchedulingOnly && sameLaunch(Own, Other))
    return false;
  bool Runs = llvm::any_of(F.Offsets, [&](uint32_t Offset) {
    const InstructionReport *I = instructionAt(Own, Offset);
    return I && !I->Cold;
  });
  if (!Runs || F.Cost <= 0)
    return false;
  // A loop that is unrolled less spends more on overhead and has less to
  // overlap. Only moves that fill it are a fault that unrolling cures.
  if (const LoopDiff *Loop = pairOf(F.Loop, InNew);
      Loop && isUnrolledDifferently(*Loop) && !Lines.codeWasEdited()) {
    unsigned Length = (InNew ? Loop->New : Loop->Old)->Instructions;
    bool Fills = F.Offsets.size() >= std::max(6U, Length / 4);
    if (hasTrait(F.What, trait::ShownByUnrolling | trait::Overhead) &&
        !(F.What == Kind::RedundantMove && Fills))
      return false;
  }
  return !hasTrait(F.What, trait::Overhead) || overheadGrew(F);
}

static Extent worstAccess(const KernelReport &K, const FindingList &Findings) {
  Extent Worst{0, "times the ideal traffic", 1};
  for (const Finding *F : Findings)
    for (uint32_t Offset : F->Offsets)
      if (const InstructionReport *I = instructionAt(K, Offset);
          I && I->Access && I->Access->Ideal.value_or(0))
        Worst.Amount = std::max(
            Worst.Amount, static_cast<double>(I->Access->Actual.value_or(0)) /
                              *I->Access->Ideal);
  return Worst;
}

/// Only the busiest loop counts: a remainder holds the same iterations again.
static Extent flaggedInstructions(const KernelReport &K,
                                  const FindingList &Findings) {
  std::map<std::optional<unsigned>, double> ByLoop;
  for (const Finding *F : Findings)
    for (uint32_t Offset : F->Offsets)
      if (const InstructionReport *I = instructionAt(K, Offset); I && !I->Cold)
        ++ByLoop[I->Loop];
  Extent Most{0, "instructions", 2};
  for (auto [Loop, Count] : ByLoop)
    if (Loop || ByLoop.size() == 1)
      Most.Amount = std::max(Most.Amount, Count);
  return Most;
}

/// \p Countable: equal code would have equal counts of instructions.
static Extent extentOf(const KernelReport &K, const FindingList &Findings,
                       bool Countable) {
  Kind What = Findings.front()->What;
  if (What == Kind::Spill)
    return {static_cast<double>(K.SpillBytes.value_or(0)), "bytes of spills",
            16};
  if (hasTrait(What, trait::AccessPattern))
    return worstAccess(K, Findings);
  // Occupancy and the lengths of loops are compared by themselves.
  if (!Countable || hasTrait(What, trait::Schedule) || What == Kind::Divergence)
    return {};
  return flaggedInstructions(K, Findings);
}

static double executionsOf(const KernelReport &K, const FindingList &Findings) {
  double Sum = 0;
  for (const Finding *F : Findings)
    for (uint32_t Offset : F->Offsets)
      if (const InstructionReport *I = instructionAt(K, Offset))
        Sum += I->Executions.value_or(1);
  return Sum;
}

/// A note of a warning's kind, on its line, may be about something else, or be
/// the little that a cure left.
static bool isSameFault(const KernelReport &Own, const Finding &Warning,
                        const KernelReport &Other, const FindingList &Notes) {
  auto Figures = [](const Finding &F) {
    return llvm::make_first_range(F.Metrics);
  };
  return llvm::equal(Figures(Warning), Figures(*Notes.front())) &&
         2 * executionsOf(Other, Notes) > executionsOf(Own, {&Warning});
}

std::optional<Change> WorseFindings::growth(const Finding &F,
                                            const FindingList &Theirs) const {
  constexpr double LeastRatio = 1.25;
  Change Grown = changeFor(F);
  Grown.OnBothSides = true;
  if (isWarningAtHeart(F) &&
      llvm::none_of(llvm::make_pointee_range(Theirs), isWarningAtHeart)) {
    Grown.OnBothSides = isSameFault(Own, F, Other, Theirs);
    Grown.Message += InNew ? " (it was a note)" : " (now a note)";
    return Grown;
  }
  bool Countable =
      Own.Arch == Other.Arch && llvm::none_of(D.Loops, isUnrolledDifferently);
  Extent Large = extentOf(Own, {&F}, Countable),
         Small = extentOf(Other, Theirs, Countable);
  if (Small.Amount == 0 || Large.Amount < std::max(Small.Amount * LeastRatio,
                                                   Small.Amount + Large.Step))
    return std::nullopt;
  Grown.Old = InNew ? Small.Amount : Large.Amount;
  Grown.New = InNew ? Large.Amount : Small.Amount;
  Grown.Message += text(" ({0} → {1} {2})", shortNumber(*Grown.Old),
                        shortNumber(*Grown.New), Large.Unit);
  return Grown;
}

std::vector<Change> WorseFindings::find() {
  std::vector<Change> Worse;
  for (const Finding &F : Own.Findings) {
    if (!counts(F))
      continue;
    FindingList Theirs = counterparts(F);
    if (Theirs.empty())
      Worse.push_back(changeFor(F));
    else if (std::optional<Change> Grown = growth(F, Theirs))
      Worse.push_back(std::move(*Grown));
  }
  return Worse;
}

void compareFindings(KernelDiff &D, LineMap &Lines) {
  D.Regressions = WorseFindings(D, Lines, /*InNew=*/true).find();
  D.Improvements = WorseFindings(D, Lines, /*InNew=*/false).find();
}

} // namespace gestell
