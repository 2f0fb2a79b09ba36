// Says whether a replay removed a finding, and at what price.

#include "Replay.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

static bool sameLine(const SourceLine &A, const SourceLine &B) {
  return A.Line == B.Line && A.File == B.File;
}

static bool sharesLine(const Finding &A, const Finding &B) {
  auto InB = [&](const SourceLine &Line) {
    return sameLine(Line, B.Source) ||
           llvm::any_of(B.AlsoAt, [&](const SourceLine &Other) {
             return sameLine(Line, Other);
           });
  };
  return InB(A.Source) || llvm::any_of(A.AlsoAt, InB);
}

unsigned counterpart(const Examination &Original, unsigned Index,
                     const Examination &Replayed) {
  const Observation &Sought = Original.Seen[Index];
  auto IsAlike = [&](const Observation &Other) {
    // Every kernel that uses tensor cores has a note that says how.
    return Other.Found.What == Sought.Found.What &&
           (Other.Form == Sought.Form || Sought.Found.What != Kind::Tensor);
  };
  // A finding may move to another line. It is the same one, unless that line
  // already had its own.
  unsigned Moved = NoIndex;
  for (auto [Own, Candidate] : llvm::enumerate(Replayed.Seen)) {
    if (!IsAlike(Candidate))
      continue;
    const Finding &Found = Candidate.Found;
    if (sharesLine(Found, Sought.Found))
      return Own;
    if (Moved == NoIndex &&
        llvm::none_of(Original.Seen, [&](const Observation &Earlier) {
          return IsAlike(Earlier) && sharesLine(Earlier.Found, Found);
        }))
      Moved = Own;
  }
  return Moved;
}

/// The loop of \p Facts that stands on \p Place; with no place, its hottest.
static unsigned loopAt(const KernelFacts &Facts, const Frame *Place) {
  unsigned Best = NoIndex;
  for (unsigned Index = 0; Place && Index != Facts.loops().size(); ++Index)
    if (const Frame *Own = Facts.loopFacts(Index).Source;
        Own && Own->Line == Place->Line && Own->File == Place->File &&
        (Best == NoIndex ||
         Facts.loops()[Index].Size > Facts.loops()[Best].Size))
      Best = Index;
  return Place ? Best : Facts.hottestLoop();
}

static Figures figuresOf(const Examination &E, unsigned Index,
                         const Frame *LoopPlace) {
  const KernelFacts &Facts = *E.Facts;
  Figures F{E.Code->Registers, E.Code->SpillBytes, E.Code->StackBytes};
  if (Facts.occupancy())
    F.OccupancyPercent = Facts.occupancy()->percent();
  F.Instructions = llvm::count_if(
      Facts.instructions(), [](const Instruction &I) { return !I.IsPadding; });
  if (unsigned Loop = loopAt(Facts, LoopPlace); Loop != NoIndex)
    F.LoopInstructions = Facts.loops()[Loop].Size;
  F.Flagged = Index == NoIndex ? 0 : E.Seen[Index].Found.Offsets.size();
  return F;
}

/// What \p After no longer does at all, or nothing.
static StringRef lostWork(const Kernel &Before, const Kernel &After) {
  auto Lost = [&](auto Does) {
    return llvm::any_of(Before.Instructions, Does) &&
           llvm::none_of(After.Instructions, Does);
  };
  if (Lost([](const Instruction &I) {
        return (I.isStore() || I.isAtomic() || I.isAsyncCopy()) &&
               (I.space() == Space::Global || I.space() == Space::Generic);
      }))
    return "stores";
  // An integer division borrows the floating-point units, but never multiplies
  // in them.
  if (Lost([](const Instruction &I) {
        return I.isTensor() ||
               (!I.isMove() && I.isAny({"FFMA", "FMUL", "FADD", "DFMA", "DMUL",
                                        "DADD", "HFMA2", "HMUL2", "HADD2"}));
      }))
    return "arithmetic";
  return "";
}

static unsigned warningsOf(const Examination &E, Kind What) {
  return llvm::count_if(E.Seen, [&](const Observation &Seen) {
    return Seen.Found.What == What && Seen.Found.isWarning();
  });
}

static bool isGone(const Finding &Was, const Finding *Is, const Experiment &E) {
  if (!Is)
    return true;
  if (Was.What == Kind::RegisterPressure)
    return !Is->isWarning() && E.After.Registers < E.Before.Registers &&
           E.After.OccupancyPercent.value_or(0) * 2 >=
               E.Before.OccupancyPercent.value_or(0) * 3;
  // A warning that only shrank beside other work is still there.
  constexpr unsigned Fraction = 4;
  return Was.isWarning() && !Is->isWarning() &&
         Is->Offsets.size() * Fraction <= Was.Offsets.size();
}

static std::string priceOf(const Finding &Was, const Experiment &E) {
  std::vector<std::string> Parts;
  auto Note = [&](std::optional<unsigned> Figures::*Figure, const char *Form) {
    std::optional<unsigned> Old = E.Before.*Figure, New = E.After.*Figure;
    bool Differs = Old && New && Old != New;
    if (Differs)
      Parts.push_back(text(Form, *Old, *New));
    return Differs;
  };
  bool Spills = Note(&Figures::SpillBytes, "spills {0} → {1} bytes");
  if (!Spills || Was.What == Kind::LocalMemory ||
      E.After.StackBytes > E.After.SpillBytes)
    Note(&Figures::StackBytes, "stack {0} → {1} bytes");
  if (Was.What != Kind::Spill && Was.What != Kind::LocalMemory &&
      Was.What != Kind::RegisterPressure)
    Note(&Figures::Flagged, "instructions that show it {0} → {1}");
  Note(&Figures::Registers, "registers {0} → {1}");
  Note(&Figures::OccupancyPercent, "occupancy {0}% → {1}%");
  if (!Note(&Figures::LoopInstructions, "loop {0} → {1} instructions"))
    Note(&Figures::Instructions, "kernel {0} → {1} instructions");
  for (Kind New : E.NewWarnings)
    Parts.push_back(text("a new {0} warning", spelling(New)));
  return llvm::join(Parts, ", ");
}

Experiment judge(const Examination &Original, unsigned Index,
                 const Trial &Change, const Replay &Result) {
  const Finding &Was = Original.Seen[Index].Found;
  const Frame *LoopPlace =
      Was.Loop ? Original.Facts->loopFacts(*Was.Loop).Source : nullptr;
  Experiment E;
  E.Change = Change.describe();
  E.Ended = Result.Ended;
  E.Before = figuresOf(Original, Index, LoopPlace);
  if (!Result.wasExamined()) {
    E.Result = "the replay does not count: " + Result.Problem;
    return E;
  }
  if (std::string Why = Result.Code.whyNotAnalysable(); !Why.empty()) {
    E.Ended = Outcome::Failed;
    E.Result = "the replay does not count: " + Why;
    return E;
  }

  unsigned Left = counterpart(Original, Index, Result.Seen);
  E.After = figuresOf(Result.Seen, Left, LoopPlace);
  if (E.Ended == Outcome::Unchanged) {
    E.Result = "the SASS is the same";
    return E;
  }
  if (StringRef Lost = lostWork(*Original.Code, Result.Code); !Lost.empty()) {
    E.Ended = Outcome::Broke;
    E.Result = text("the replay does not count: the kernel lost its {0}", Lost);
    return E;
  }
  for (const Observation &Seen : Result.Seen.Seen)
    if (Kind What = Seen.Found.What; Seen.Found.isWarning() &&
                                     !warningsOf(Original, What) &&
                                     !llvm::is_contained(E.NewWarnings, What))
      E.NewWarnings.push_back(What);

  E.Removed =
      isGone(Was, Left == NoIndex ? nullptr : &Result.Seen.Seen[Left].Found, E);
  // Values that leave registers for an array in local memory are no better off.
  bool IntoArray =
      (Was.What == Kind::Spill || Was.What == Kind::RegisterPressure) &&
      llvm::is_contained(E.NewWarnings, Kind::LocalMemory);
  std::string Price = priceOf(Was, E);
  StringRef Verdict = !E.Removed  ? "it remains"
                      : IntoArray ? "no cure"
                                  : "it goes";
  E.Result = Price.empty() ? Verdict.str() : text("{0}: {1}", Verdict, Price);
  E.Removed &= !IntoArray;
  return E;
}

} // namespace gestell
