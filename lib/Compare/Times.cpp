// On a known launch, the time alone says better or worse. On an assumed one, a
// fault may cost nothing and yet matter on the real launch, so the time decides
// only where it differs.

#include "Times.h"
#include "FindingChanges.h"
#include "gestell/Wording/Differences.h"
#include "gestell/Wording/Timings.h"
#include <numeric>

namespace gestell {

bool TimeDiff::isSlower() const {
  // docs/measurements.md says how this threshold fares against a GPU.
  constexpr double LeastEstimatedRatio = 1.05;
  return Measured ? isWorthwhileGain(New, Old) : ratio() >= LeastEstimatedRatio;
}

static std::optional<TimeDiff> measuredTimes(const KernelReport &Old,
                                             const KernelReport &New) {
  if (!Old.Timed || !New.Timed || !(Old.Timed->Microseconds > 0.0) ||
      !(New.Timed->Microseconds > 0.0) ||
      Old.Timed->Device != New.Timed->Device)
    return std::nullopt;
  // Given one recording of a program, both sides get its time, which says
  // nothing of their difference.
  if (!Old.Timed->OfThisCode && !New.Timed->OfThisCode &&
      Old.Timed->Microseconds == New.Timed->Microseconds)
    return std::nullopt;
  return TimeDiff{*Old.Timed->Microseconds, *New.Timed->Microseconds, true,
                  true};
}

static uint64_t threadsOf(const KernelReport &K) {
  auto Extents = llvm::concat<const unsigned>(K.Block, K.Launched->Grid);
  return std::accumulate(Extents.begin(), Extents.end(), uint64_t(1),
                         std::multiplies());
}

/// Whether all that was assumed of the two launches asks for the same work.
static bool assumeAlike(const KernelReport &Old, const KernelReport &New) {
  auto Guesses = [](const KernelReport &K) {
    return llvm::is_contained(K.Estimate->Assumed, "grid");
  };
  if (Guesses(Old) != Guesses(New) ||
      (Guesses(Old) && threadsOf(Old) != threadsOf(New)))
    return false;
  return llvm::all_of(Old.Estimate->AssumedValues, [&](const auto &Value) {
    auto Other = New.Estimate->AssumedValues.find(Value.first);
    return Other == New.Estimate->AssumedValues.end() || *Other == Value;
  });
}

static std::optional<TimeDiff> estimatedTimes(const KernelReport &Old,
                                              const KernelReport &New) {
  for (const KernelReport *K : {&Old, &New})
    if (!K->Estimate || !K->Launched || K->Estimate->Microseconds <= 0)
      return std::nullopt;
  if (Old.Estimate->Gpu != New.Estimate->Gpu || !assumeAlike(Old, New))
    return std::nullopt;
  return TimeDiff{Old.Estimate->Microseconds, New.Estimate->Microseconds, false,
                  Old.Estimate->Assumed.empty() &&
                      New.Estimate->Assumed.empty()};
}

std::optional<TimeDiff> compareTimes(const KernelReport &Old,
                                     const KernelReport &New) {
  std::optional<TimeDiff> Measured = measuredTimes(Old, New);
  return Measured ? Measured : estimatedTimes(Old, New);
}

using LineTimes = std::map<std::pair<unsigned, StringRef>, double>;

static LineTimes timesByLine(const KernelReport &K) {
  LineTimes Times;
  for (const InstructionReport &I : K.Instructions)
    if (I.Source)
      Times[{I.Source.Line, I.Source.File}] += I.Microseconds.value_or(0);
  return Times;
}

static std::vector<LineDiff> costlierLines(const KernelDiff &D, bool InNew,
                                           LineMap &Map) {
  LineTimes Faster = timesByLine(InNew ? *D.Old : *D.New);
  std::vector<LineDiff> Lines;
  if (Faster.empty())
    return Lines;
  for (const auto &[Key, Time] : timesByLine(InNew ? *D.New : *D.Old)) {
    SourceLine Own{Key.second.str(), Key.first};
    double Less = 0;
    for (const auto &[OtherKey, OtherTime] : Faster) {
      SourceLine Other{OtherKey.second.str(), OtherKey.first};
      if ((InNew ? Map.relate(Other, Own) : Map.relate(Own, Other)) >=
          Kinship::Edited)
        Less += OtherTime;
    }
    if (Time > Less)
      Lines.push_back({Own, InNew ? Less : Time, InNew ? Time : Less});
  }
  auto Loss = [](const LineDiff &L) { return std::abs(L.New - L.Old); };
  llvm::stable_sort(Lines, [&](const LineDiff &A, const LineDiff &B) {
    return Loss(A) > Loss(B);
  });
  constexpr size_t MostLines = 3;
  constexpr double LeastShareOfWorst = 0.2;
  while (Lines.size() > MostLines ||
         (!Lines.empty() &&
          Loss(Lines.back()) < LeastShareOfWorst * Loss(Lines.front())))
    Lines.pop_back();
  return Lines;
}

static Change changeOfTime(const KernelDiff &D) {
  const TimeDiff &T = *D.Time;
  std::string Old = timeText(T.Old), New = timeText(T.New);
  Message Words =
      T.Measured
          ? difference::MeasuredTime(Old, New, deviceText(D.New->Timed->Device))
          : difference::EstimatedTime(
                Old, New, text("{0:F2}", std::max(T.ratio(), 1 / T.ratio())),
                T.New > T.Old, !T.OnKnownLaunch,
                D.Old->Estimate->Unsure || D.New->Estimate->Unsure);
  return {"time", render(Words),
          D.Lines.empty() ? D.New->Source : D.Lines.front().Source, T.Old,
          T.New};
}

static void moveIf(std::vector<Change> &From, std::vector<Change> &To,
                   function_ref<bool(const Change &)> Moves) {
  llvm::copy_if(From, std::back_inserter(To), Moves);
  llvm::erase_if(From, Moves);
}

void judgeByTime(KernelDiff &D, LineMap &Lines) {
  D.Time = compareTimes(*D.Old, *D.New);
  bool Slower = D.Time && D.Time->isSlower();
  bool Faster = D.Time && D.Time->isFaster();
  bool Known = D.Time && D.Time->OnKnownLaunch;
  // A spill costs far more on one launch than on another.
  auto IsSpill = [&](const Change &C) {
    return (C.What == "spill" || C.What == "spill_bytes") &&
           (D.Old->SpillBytes == 0U || D.New->SpillBytes == 0U);
  };
  // Only its severity changed, and the fault is still there.
  auto IsRegraded = [](const Change &C) { return C.OnBothSides && !C.Old; };
  auto IsWarning = [&](const Change &C) {
    return C.Found && isWarningAtHeart(*C.Found) && !IsRegraded(C);
  };

  // Between two compiles of one source, notes come and go with the schedule.
  auto IsNoise = [&](const Change &C) {
    return D.Time && D.SameSource && D.Result != Verdict::Identical &&
           C.Found && !isWarningAtHeart(*C.Found);
  };
  auto IsBorneOut = [&](const Change &C, bool Contradicted) {
    if (IsSpill(C))
      return true;
    if (Contradicted)
      return !Known && IsWarning(C);
    return !IsNoise(C) && !(D.Time && IsRegraded(C));
  };

  // A measured loss below the threshold still bears out a finding.
  D.NoSlower =
      Faster ||
      (Known && !Slower &&
       !(D.Time->Measured && isMeasurablySlower(D.Time->Old, D.Time->New)));
  moveIf(D.Price, D.Regressions,
         [&](const Change &C) { return Slower || IsSpill(C); });
  moveIf(D.Regressions, D.Price, [&](const Change &C) {
    return !Slower && !IsBorneOut(C, D.NoSlower);
  });
  moveIf(D.Improvements, D.NoGain, [&](const Change &C) {
    return IsRegraded(C) || (Slower && Known) ||
           (!Faster && !IsBorneOut(C, Slower || Known));
  });
  if (!Slower && !Faster)
    return;
  D.Lines = costlierLines(D, Slower, Lines);
  std::vector<Change> &List = Slower ? D.Regressions : D.Improvements;
  List.push_back(changeOfTime(D));
}

} // namespace gestell
