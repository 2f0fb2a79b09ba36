// Says whether a replay removed a finding, and at what price.

#include "Judge.h"
#include "Search/Choice.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Report/Kinds.h"
#include "gestell/Wording/Replays.h"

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

/// The index of the same finding in a replay, or NoIndex.
static unsigned counterpart(const TracedKernel &Original, unsigned Index,
                            const TracedKernel &Replayed) {
  const Observation &Sought = Original.Observations[Index];
  auto IsAlike = [&](const Observation &Other) {
    // Every kernel that uses tensor cores has a note that says how.
    return Other.Found.What == Sought.Found.What &&
           Other.Question == Sought.Question &&
           (Other.Form == Sought.Form ||
            (Sought.Found.What != Kind::Tensor && !Sought.NeedsTrial));
  };
  // A finding may move to another line. It is the same one, unless that line
  // already had its own.
  unsigned Moved = NoIndex;
  for (auto [Own, Candidate] : llvm::enumerate(Replayed.Observations)) {
    if (!IsAlike(Candidate))
      continue;
    const Finding &Found = Candidate.Found;
    if (sharesLine(Found, Sought.Found))
      return Own;
    if (Moved == NoIndex &&
        llvm::none_of(Original.Observations, [&](const Observation &Earlier) {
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

static Figures figuresOf(const TracedKernel &E, unsigned Index,
                         const Frame *LoopPlace) {
  const KernelFacts &Facts = *E.Facts;
  Figures F{E.Code->Registers, E.Code->SpillBytes, E.Code->StackBytes};
  if (Facts.occupancy())
    F.OccupancyPercent = Facts.occupancy()->percent();
  F.Instructions = llvm::count_if(
      Facts.instructions(), [](const Instruction &I) { return !I.IsPadding; });
  if (unsigned Loop = loopAt(Facts, LoopPlace); Loop != NoIndex)
    F.LoopInstructions = Facts.loops()[Loop].Size;
  F.Flagged = Index == NoIndex ? 0 : E.Observations[Index].Found.Offsets.size();
  return F;
}

Message lostWork(const Kernel &Before, const Kernel &After) {
  auto Lost = [&](auto Does) {
    return llvm::any_of(Before.Instructions, Does) &&
           llvm::none_of(After.Instructions, Does);
  };
  if (Lost([](const Instruction &I) {
        return (I.isStore() || I.isAtomic() || I.isAsyncCopy()) &&
               (I.space() == Space::Global || I.space() == Space::Generic);
      }))
    return replay::LostWork(0);
  // An integer division borrows the floating-point units, but never multiplies
  // in them.
  if (Lost([](const Instruction &I) {
        return I.isTensor() ||
               (!I.isMove() && I.isAny({"FFMA", "FMUL", "FADD", "DFMA", "DMUL",
                                        "DADD", "HFMA2", "HMUL2", "HADD2"}));
      }))
    return replay::LostWork(1);
  return {};
}

static unsigned warningsOf(const TracedKernel &E, Kind What) {
  return llvm::count_if(E.Observations, [&](const Observation &Seen) {
    return Seen.Found.What == What && Seen.Found.isWarning();
  });
}

static bool isGone(const Finding &Was, const Finding *Is, const Judgement &E) {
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

/// How many conditions can lead round \p Inst, within one trip of its loop.
static unsigned guardsOf(const KernelFacts &Facts, unsigned Inst) {
  const ControlFlow &Flow = Facts.flow();
  unsigned Guards = Facts.instruction(Inst).isPredicated(),
           Loop = Flow.loopOf(Inst);
  for (unsigned At = Flow.blockOf(Inst), Above = Flow.block(At).Dominator;
       Above != NoIndex && (Loop == NoIndex || At != Flow.loops()[Loop].Header);
       At = Above, Above = Flow.block(At).Dominator)
    Guards += !Flow.postDominates(At, Above);
  return Guards;
}

/// The loops around a finding, and the fewest branches around any part of it.
static std::pair<unsigned, unsigned> nestingOf(const TracedKernel &K,
                                               unsigned Index) {
  const KernelFacts &Facts = *K.Facts;
  const Observation &Seen = K.Observations[Index];
  unsigned Loop = Seen.Found.Loop.value_or(NoIndex), Guards = NoIndex;
  for (ArrayRef<unsigned> Group : Seen.Groups)
    if (unsigned Leader = Facts.anchorOf(Group.front());
        Facts.loopOf(Leader) == Loop)
      Guards = std::min(Guards, guardsOf(Facts, Leader));
  return {Loop == NoIndex ? 0 : Facts.loops()[Loop].Depth, Guards};
}

static bool runsLess(const TracedKernel &Before, unsigned Was,
                     const TracedKernel &After, unsigned Is, bool Faster) {
  auto [OldDepth, OldGuards] = nestingOf(Before, Was);
  auto [NewDepth, NewGuards] = nestingOf(After, Is);
  // The ledger still shows a pass that lifted it, if another put it back.
  return (Faster ||
          After.Traces[Is].Suspects.front().Proves != Effect::RunsLess) &&
         (NewDepth < OldDepth || NewGuards > OldGuards);
}

/// The instructions between a finding's load and its first use, which may be in
/// the next trip.
static unsigned leadOf(const TracedKernel &K, unsigned Index) {
  const KernelFacts &Facts = *K.Facts;
  unsigned Load = K.Observations[Index].Groups.front().front(),
           Loop = Facts.loopOf(Load), Lead = NoIndex;
  unsigned Trip = Loop == NoIndex ? 0 : Facts.loops()[Loop].Size;
  // A move that hands the value to the next trip waits for it too.
  for (unsigned User : Facts.defUse().users(Load))
    Lead = std::min(Lead, User > Load ? User - Load : User + Trip - Load);
  return Lead;
}

static double executionsOf(const TracedKernel &K, unsigned Index) {
  double Sum = 0;
  for (uint32_t Offset : K.Observations[Index].Found.Offsets)
    Sum += estimateOf(*K.Facts).executions(Offset / InstructionBytes);
  return Sum;
}

static bool isFaster(const TracedKernel &After, const TracedKernel &Before) {
  // Less than this is within the estimate's noise.
  constexpr double LeastGain = 1.03;
  return estimateOf(*Before.Facts).microseconds() >=
         LeastGain * estimateOf(*After.Facts).microseconds();
}

/// What became of a finding that is still there.
static Judgement::Result relief(const TracedKernel &Before, unsigned Was,
                                const TracedKernel &After, unsigned Is,
                                Effect Sought, const Judgement &J) {
  // What is left of it, such as a copy on a rare path, hardly runs.
  constexpr double Negligible = 0.1;
  constexpr unsigned LongerLead = 3;
  bool IsPressure =
      hasTrait(Before.Observations[Was].Found.What, trait::Pressure);
  if ((Sought == Effect::RunsLess &&
       runsLess(Before, Was, After, Is, J.Improves)) ||
      (J.RunsLeft <= Negligible && !IsPressure && !isFaster(Before, After)))
    return Judgement::Result::RunsLess;
  if (Sought == Effect::WaitsLess &&
      leadOf(After, Is) / LongerLead >= leadOf(Before, Was))
    return Judgement::Result::WaitsLess;
  return Judgement::Result::Remains;
}

/// Whether the finding only took another form, or slipped out of sight.
static bool isDisguised(const TracedKernel &Before, const Observation &Was,
                        const TracedKernel &After, const Judgement &J) {
  // Values that leave registers for an array in local memory are no better off.
  if (hasTrait(Was.Found.What, trait::Pressure))
    return llvm::is_contained(J.NewWarnings, Kind::LocalMemory);
  if (!hasTrait(Was.Found.What, trait::AccessPattern))
    return false;
  // An access that became generic has the same lanes, and nothing counts them.
  auto Unknown = [](const KernelFacts &Facts) {
    return llvm::any_of(Facts.instructions(), [](const Instruction &I) {
      return I.accessesMemory() && I.space() == Space::Generic;
    });
  };
  return Unknown(*After.Facts) && !Unknown(*Before.Facts);
}

bool isHarm(const TracedKernel &Original, const Observation &Seen,
            const Judgement &Replay) {
  auto IsSame = [&](const Observation &Earlier) {
    return Earlier.Found.What == Seen.Found.What &&
           !Earlier.Found.isWarning() && sharesLine(Earlier.Found, Seen.Found);
  };
  return Seen.Found.isWarning() &&
         !(Replay.Improves &&
           (Seen.NeedsTrial || llvm::any_of(Original.Observations, IsSame)));
}

/// Such a finding goes by its cure's very nature, so the time decides.
static void judgeTrial(const TracedKernel &Original, const Finding &Was,
                       const TracedKernel &Replayed, unsigned Left,
                       Judgement &J) {
  double Before = estimateOf(*Original.Facts).microseconds();
  double After = estimateOf(*Replayed.Facts).microseconds();
  J.Microseconds = {Before, After};
  if (After <= 0 || search::severityOf(Before / After) != Severity::Warning)
    J.What = Judgement::Result::NoGain;
  else if (Left != NoIndex &&
           Replayed.Observations[Left].Found.Cost >= Was.Cost)
    J.What = Judgement::Result::Remains;
  else
    J.What = Judgement::Result::Goes;
}

Judgement judge(const TracedKernel &Original, unsigned Index,
                const Replay &Result, Effect Sought) {
  using Verdict = Judgement::Result;
  const Observation &Seen = Original.Observations[Index];
  const Finding &Was = Seen.Found;
  const Frame *LoopPlace =
      Was.Loop ? Original.Facts->loopFacts(*Was.Loop).Source : nullptr;
  Judgement J{Verdict::NotCounted, Result.Ended, Result.Problem,
              Result.Transient};
  J.Before = figuresOf(Original, Index, LoopPlace);
  if (!Result.wasTraced())
    return J;
  if (std::string Why = Result.Code.whyNotAnalysable(); !Why.empty()) {
    J.Ended = Outcome::Failed;
    J.Problem = replay::ToolSaid(Why);
    return J;
  }

  const TracedKernel &Replayed = Result.Traced;
  unsigned Left = counterpart(Original, Index, Replayed);
  J.After = figuresOf(Replayed, Left, LoopPlace);
  J.Problem = lostWork(*Original.Code, Result.Code);
  if (J.Problem) {
    J.Ended = Outcome::Broke;
    return J;
  }
  J.Remaining = Left == NoIndex ? nullptr : &Replayed.Traces[Left];
  if (J.Ended == Outcome::Unchanged) {
    J.What = Verdict::SameCode;
    return J;
  }
  J.Improves = isFaster(Replayed, Original);
  for (const Observation &Other : Replayed.Observations)
    if (Kind What = Other.Found.What; isHarm(Original, Other, J) &&
                                      !warningsOf(Original, What) &&
                                      !llvm::is_contained(J.NewWarnings, What))
      J.NewWarnings.push_back(What);
  if (double Runs = executionsOf(Original, Index); Runs > 0)
    J.RunsLeft = Left == NoIndex ? 0 : executionsOf(Replayed, Left) / Runs;
  if (Seen.NeedsTrial)
    judgeTrial(Original, Was, Replayed, Left, J);
  else if (isGone(Was,
                  Left == NoIndex ? nullptr
                                  : &Replayed.Observations[Left].Found,
                  J))
    J.What = isDisguised(Original, Seen, Replayed, J) ? Verdict::NoCure
                                                      : Verdict::Goes;
  else
    J.What = relief(Original, Index, Replayed, Left, Sought, J);
  return J;
}

static std::vector<Message> priceOf(Kind What, const Judgement &J) {
  std::vector<Message> Parts;
  auto Note = [&](std::optional<unsigned> Figures::*Figure,
                  const MessageMaker<2> &Words) {
    std::optional<unsigned> Old = J.Before.*Figure, New = J.After.*Figure;
    bool Differs = Old && New && Old != New;
    if (Differs)
      Parts.push_back(Words(*Old, *New));
    return Differs;
  };
  if (J.Microseconds)
    Parts.push_back(replay::Estimated(text("{0:F1}", J.Microseconds->first),
                                      text("{0:F1}", J.Microseconds->second)));
  bool Spills = Note(&Figures::SpillBytes, replay::Spills);
  if (!Spills || What == Kind::LocalMemory ||
      J.After.StackBytes > J.After.SpillBytes)
    Note(&Figures::StackBytes, replay::Stack);
  if (!hasTrait(What, trait::Pressure | trait::LocalTraffic))
    Note(&Figures::Flagged, replay::Flagged);
  Note(&Figures::Registers, replay::Registers);
  Note(&Figures::OccupancyPercent, replay::Occupancy);
  if (!Note(&Figures::LoopInstructions, replay::LoopLength))
    Note(&Figures::Instructions, replay::KernelLength);
  for (Kind New : J.NewWarnings)
    Parts.push_back(replay::NewWarning(spelling(New)));
  return Parts;
}

static Message resultOf(const Judgement &J) {
  switch (J.What) {
  case Judgement::Result::NotCounted:
    return replay::DoesNotCount(J.Problem);
  case Judgement::Result::SameCode:
    return replay::SameCode();
  case Judgement::Result::Remains:
    return replay::Remains();
  case Judgement::Result::NoCure:
    return replay::NoCure();
  case Judgement::Result::NoGain:
    return replay::NoGain();
  case Judgement::Result::RunsLess:
    return replay::RunsLess();
  case Judgement::Result::WaitsLess:
    return replay::WaitsLess();
  case Judgement::Result::WastesLess:
    return replay::WastesLess();
  case Judgement::Result::Goes:
    return replay::Goes();
  }
  llvm_unreachable("every result has words");
}

Experiment describeExperiment(const Message &Change, Kind What,
                              const Judgement &Verdict) {
  Experiment E;
  E.Change = render(Change);
  E.Removed = Verdict.cures();
  E.Ended = Verdict.Ended;
  E.Before = Verdict.Before;
  E.After = Verdict.After;
  E.NewWarnings = Verdict.NewWarnings;
  E.Transient = Verdict.Transient;
  Message Result = resultOf(Verdict);
  if (std::vector<Message> Price = priceOf(What, Verdict);
      !Price.empty() && Verdict.What != Judgement::Result::NotCounted) {
    Result = replay::Priced(Result, replay::List(Price));
    // The figures alone do not show that it costs less.
    E.Price = render(Verdict.cures() && Verdict.What != Judgement::Result::Goes
                         ? Result
                         : replay::List(Price));
  }
  E.Result = render(Result);
  return E;
}

} // namespace gestell
