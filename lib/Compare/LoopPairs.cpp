// Compares loops by what one iteration of the source costs.

#include "LoopPairs.h"
#include "gestell/Compare/Inventory.h"
#include <cmath>
#include <set>

namespace gestell {
namespace {

/// What runs in one trip of a loop, or outside all loops.
struct Body {
  unsigned Instructions = 0;
  unsigned Maths = 0;
  /// Accesses count by their words, since unrolling can merge them.
  double Words = 0;
  unsigned Calls = 0;
  /// The lines and columns that the maths, and the accesses, come from.
  std::set<std::pair<unsigned, unsigned>> MathsPlaces, AccessPlaces;

  /// What each iteration needs its own copy of, however the loop is unrolled.
  double work() const { return Maths + Words; }
};

} // namespace

/// The body of each loop, and last what is outside them. Slow paths and ptxas's
/// own routines are left out.
static std::vector<Body> measureBodies(const KernelReport &K) {
  std::vector<Body> Bodies(K.Loops.size() + 1);
  for (const InstructionReport &I : K.Instructions) {
    if (I.Cold || I.Job == Role::Nothing || isPadding(I) ||
        I.Synthetic == "routine")
      continue;
    Body &B = Bodies[I.Loop.value_or(K.Loops.size())];
    ++B.Instructions;
    B.Calls += I.Job == Role::Call;
    if (I.Job == Role::Memory && I.Synthetic != "spill") {
      B.Words += I.Access ? I.Access->Bytes / 4.0 : 1;
      B.AccessPlaces.insert({I.Source.Line, I.Source.Column});
    } else if (I.Job == Role::Maths || I.Job == Role::Exchange) {
      ++B.Maths;
      B.MathsPlaces.insert({I.Source.Line, I.Source.Column});
    }
  }
  return Bodies;
}

/// Unrolling leaves a remainder beside the main loop, and inlining leaves
/// copies. Loops with no line cannot be grouped, so only the hot ones count.
static std::vector<LoopSide> mainLoops(const KernelReport &K,
                                       ArrayRef<Body> Bodies) {
  std::vector<LoopSide> Sides;
  std::map<std::tuple<StringRef, unsigned, unsigned>, size_t> Seen;
  auto Rank = [&](const LoopSide &Side) {
    return std::make_tuple(K.Loops[Side.Index].Hot, Side.Unroll.value_or(1),
                           Side.Instructions);
  };
  for (auto [Index, L] : llvm::enumerate(K.Loops)) {
    LoopSide Side{static_cast<unsigned>(Index), L.Source,
                  Bodies[Index].Instructions, L.Unroll};
    if (!Side.Instructions || (!L.Source && !L.Hot))
      continue;
    auto [Entry, IsNew] = Seen.try_emplace(
        {L.Source.File, L.Source.Line, L.Source ? 0 : Index}, Sides.size());
    if (IsNew)
      Sides.push_back(Side);
    else if (Rank(Side) > Rank(Sides[Entry->second]))
      Sides[Entry->second] = Side;
  }
  return Sides;
}

/// A factor that is read from one kernel can be wrong. If one body has several
/// copies of the other's accesses, it was unrolled, whatever the reports say.
static void noticeUnrolling(LoopSide &Short, const Body &One, LoopSide &Long,
                            const Body &Many) {
  constexpr double MostCopies = 256;
  bool ByWords = One.Words > 0;
  auto Places = ByWords ? &Body::AccessPlaces : &Body::MathsPlaces;
  if (One.work() == 0 || (Many.*Places).size() > (One.*Places).size() ||
      (One.Maths && Many.Maths <= One.Maths))
    return;
  double Copies = ByWords ? Many.Words / One.Words : Many.work() / One.work();
  if (Copies < 2 || Copies > MostCopies || Copies != std::round(Copies))
    return;
  Short.Unroll = Short.Unroll.value_or(1);
  Long.Unroll = *Short.Unroll * static_cast<unsigned>(Copies);
}

std::vector<LoopDiff> pairLoops(const KernelReport &Old,
                                const KernelReport &New, LineMap &Lines) {
  std::vector<Body> OldBodies = measureBodies(Old),
                    NewBodies = measureBodies(New);
  std::vector<LoopSide> Before = mainLoops(Old, OldBodies);
  std::vector<LoopDiff> Pairs;
  for (const LoopSide &Side : mainLoops(New, NewBodies))
    Pairs.push_back({std::nullopt, Side});
  // With no lines to go by, order tells only if no loop came or went.
  bool SameCount = Before.size() == Pairs.size();
  for (Kinship Least : {Kinship::Same, Kinship::Edited, Kinship::Unknown})
    for (LoopDiff &Pair : Pairs) {
      if (Pair.Old || (Least == Kinship::Unknown && !SameCount))
        continue;
      auto Found = llvm::find_if(Before, [&](const LoopSide &Side) {
        return Lines.relate(Side.Source, Pair.New->Source) >= Least;
      });
      if (Found == Before.end())
        continue;
      Pair.Old = *Found;
      Before.erase(Found);
      const Body &From = OldBodies[Pair.Old->Index],
                 &To = NewBodies[Pair.New->Index];
      noticeUnrolling(*Pair.Old, From, *Pair.New, To);
      noticeUnrolling(*Pair.New, To, *Pair.Old, From);
    }
  for (const LoopSide &Side : Before)
    Pairs.push_back({Side, std::nullopt});
  return Pairs;
}

bool isUnrolledDifferently(const LoopDiff &Loop) {
  return !Loop.Old || !Loop.New || Loop.Old->Unroll != Loop.New->Unroll ||
         (!Loop.Old->Unroll &&
          Loop.Old->Instructions != Loop.New->Instructions);
}

/// Two versions of ptxas differ by less than this in most loops.
static bool differsMuch(double A, double B, double LeastGap, double Ratio) {
  return std::abs(A - B) >= LeastGap &&
         std::max(A, B) >= Ratio * std::min(A, B);
}
constexpr double LeastInstructions = 4, InstructionRatio = 1.15;
constexpr double LeastWork = 1, WorkRatio = 1.25;

/// The loops around one that was unrolled differently hold its set-up code, or
/// all of it, so their lengths say nothing.
static llvm::BitVector loopsAroundChanges(const KernelDiff &D, bool NewSide) {
  const KernelReport &K = NewSide ? *D.New : *D.Old;
  llvm::BitVector Around(K.Loops.size());
  for (const LoopDiff &Loop : D.Loops) {
    const std::optional<LoopSide> &Side = NewSide ? Loop.New : Loop.Old;
    if (!Side || !isUnrolledDifferently(Loop))
      continue;
    for (std::optional<unsigned> At = K.Loops[Side->Index].Parent;
         At && !Around[*At]; At = K.Loops[*At].Parent)
      Around.set(*At);
  }
  return Around;
}

/// \p SameOverhead: both spend the same on counting and addressing, unless one
/// is worse. That holds for one unroll factor on one architecture.
static bool lengthChanged(const Body &Old, unsigned OldUnroll, const Body &New,
                          unsigned NewUnroll, bool SameOverhead) {
  // A callee's instructions are elsewhere.
  if (Old.Calls * NewUnroll != New.Calls * OldUnroll)
    return false;
  double Before = static_cast<double>(Old.Instructions) / OldUnroll;
  double After = static_cast<double>(New.Instructions) / NewUnroll;
  if (SameOverhead)
    return differsMuch(Old.Instructions, New.Instructions, LeastInstructions,
                       InstructionRatio);
  double OldWork = Old.work() / OldUnroll, NewWork = New.work() / NewUnroll;
  return differsMuch(OldWork, NewWork, LeastWork, WorkRatio) &&
         differsMuch(Before, After, LeastWork, InstructionRatio) &&
         (NewWork > OldWork) == (After > Before);
}

static Change lengthChange(StringRef Metric, StringRef Subject,
                           const SourceLine &Place, double Old, double New) {
  return {Metric.str(),
          text("{0} takes {1} instructions, where it took {2}", Subject,
               shortNumber(New), shortNumber(Old)),
          Place, Old, New};
}

std::vector<Change> compareLengths(const KernelDiff &D) {
  std::vector<Body> Before = measureBodies(*D.Old),
                    After = measureBodies(*D.New);
  bool SameArch = D.Old->Arch == D.New->Arch;
  std::vector<Change> Changes;
  if (D.Loops.empty()) {
    const Body &Old = Before.back(), &New = After.back();
    // A short kernel is mostly set-up, which costs little.
    if (lengthChanged(Old, 1, New, 1, SameArch) &&
        differsMuch(Old.Instructions, New.Instructions, 2 * LeastInstructions,
                    1))
      Changes.push_back(lengthChange("instructions", "the kernel's main path",
                                     D.New->Source, Old.Instructions,
                                     New.Instructions));
    return Changes;
  }

  llvm::BitVector OldAround = loopsAroundChanges(D, /*NewSide=*/false);
  llvm::BitVector NewAround = loopsAroundChanges(D, /*NewSide=*/true);
  for (const LoopDiff &Loop : D.Loops) {
    if (!Loop.Old || !Loop.New)
      continue;
    unsigned From = Loop.Old->Index, To = Loop.New->Index;
    if (OldAround[From] || NewAround[To] ||
        (!D.Old->Loops[From].Hot && !D.New->Loops[To].Hot))
      continue;
    // Without both factors, only equal work shows that they are equal.
    bool Known = Loop.Old->Unroll.value_or(0) && Loop.New->Unroll.value_or(0);
    if (!Known &&
        (Before[From].work() != After[To].work() || After[To].work() == 0))
      continue;
    unsigned OldUnroll = Known ? *Loop.Old->Unroll : 1;
    unsigned NewUnroll = Known ? *Loop.New->Unroll : 1;
    if (lengthChanged(Before[From], OldUnroll, After[To], NewUnroll,
                      SameArch && OldUnroll == NewUnroll))
      Changes.push_back(lengthChange(
          "loop_instructions",
          Known ? "an iteration of this loop" : "a trip of this loop",
          Loop.New->Source,
          static_cast<double>(Loop.Old->Instructions) / OldUnroll,
          static_cast<double>(Loop.New->Instructions) / NewUnroll));
  }
  return Changes;
}

} // namespace gestell
