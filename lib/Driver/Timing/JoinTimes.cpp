// Matches measured times to compiles by the hash of their code, and lets them
// overrule the estimates.

#include "JoinTimes.h"
#include "VariantFindings.h"
#include "gestell/Binary/Arch.h"
#include "gestell/Wording/Timings.h"

using namespace gestell;
using namespace gestell::driver;

/// Results within this relative error differ only by rounding. gestell-run
/// allows the same.
constexpr double RoundingError = 1e-4;

static Results compared(std::optional<bool> Same, std::optional<double> Error,
                        const RecordedLaunch &Ran) {
  if (Error && *Error <= RoundingError)
    return Results::Rounded;
  if (Same == true)
    return Results::Same;
  if (Ran.Replay && !Ran.Replay->Repeats)
    return Results::Varying;
  return Same ? Results::Different : Results::Unknown;
}

static CodeTiming timingOf(const TimedVariant &V, const RecordedLaunch &Ran) {
  Results Gave = V.FailureCode == "fault" ? Results::Faulted
                 : V.FailureCode == "hang"
                     ? Results::Hung
                     : compared(V.SameResult, V.MaxError, Ran);
  return {V.Microseconds, Gave, V.MaxError, V.Failure};
}

static KernelTiming timeKernel(const KernelReport &K, const RecordedLaunch &Ran,
                               const LaunchFile &Files) {
  KernelTiming Timed;
  Timed.Device = Ran.DeviceName;
  Timed.Skipped = Ran.Skipped;
  const TimedVariant *Own = Ran.variant(K.CodeSha256);
  Timed.OfThisCode = Own && Own->Microseconds;
  // A replay always lists its base, so without this code it was of another.
  if (Timed.OfThisCode || !Ran.Replay)
    Timed.Microseconds =
        Timed.OfThisCode ? Own->Microseconds : Ran.Microseconds;
  if (Ran.Replay && Timed.OfThisCode) {
    const RecordedReplay &Replay = *Ran.Replay;
    Timed.Repeats = Replay.Repeats;
    if (Own->SameResult == true)
      Timed.Program = {Replay.ProgramMicroseconds,
                       compared(Replay.SameAsProgram, Replay.ProgramError, Ran),
                       Replay.ProgramError};
  }

  double Spent = 0, Listed = 0;
  for (const RecordedLaunch &L : Files.Launches) {
    if (L.File != Ran.File)
      continue;
    Listed += L.totalMicroseconds();
    if (L.Kernel != Ran.Kernel)
      continue;
    Spent += L.totalMicroseconds();
    if (L.Count)
      Timed.Launches = Timed.Launches.value_or(0) + *L.Count;
  }
  if (Spent > 0)
    Timed.Share = Spent / std::max(Listed, Ran.ProgramTotal);
  return Timed;
}

/// What the code with this hash measured, against the kernel's own.
static std::optional<CodeTiming> timeCode(StringRef CodeSha256,
                                          const KernelReport &K,
                                          const RecordedLaunch &Ran) {
  const TimedVariant *Other = Ran.variant(CodeSha256);
  if (!Other || !K.Timed->Microseconds)
    return std::nullopt;
  CodeTiming Timed = timingOf(*Other, Ran);
  // The file compares results with its base's, which need not be this kernel's.
  if (const TimedVariant *Own = Ran.variant(K.CodeSha256);
      Own && Timed.Microseconds && timingOf(*Own, Ran).isWrong())
    return CodeTiming{Timed.Microseconds};
  return Timed;
}

static void flipSeverity(Finding &F) {
  F.Level = F.isWarning() ? Severity::Note : Severity::Warning;
}

static void forgetTimings(std::vector<Finding> &Findings) {
  llvm::erase_if(Findings,
                 [](const Finding &F) { return F.Timed && F.Timed->Added; });
  for (Finding &F : Findings) {
    if (!F.Timed)
      continue;
    F.Remedy.Verified |= std::exchange(F.Remedy.Withdrawn, false);
    if (F.Timed->Regraded)
      flipSeverity(F);
    if (!F.Timed->EstimatedMessage.empty())
      F.Message = F.Timed->EstimatedMessage;
    F.Timed.reset();
  }
}

static void judgeFinding(Finding &F, const KernelReport &K,
                         const RecordedLaunch &Ran) {
  auto Proof = llvm::find_if(F.Experiments, [](const Experiment &E) {
    return E.Proof && !E.CodeSha256.empty();
  });
  std::optional<CodeTiming> ByProof, ByFix, Over;
  if (Proof != F.Experiments.end()) {
    ByProof = timeCode(Proof->CodeSha256, K, Ran);
    Over = timeCode(Proof->OverSha256, K, Ran);
  }
  if (F.Remedy.Verified)
    ByFix = timeCode(F.Remedy.CodeSha256, K, Ran);
  if (!ByFix && !ByProof)
    return;

  double Own = *K.Timed->Microseconds;
  double Before = Over && Over->agrees() ? *Over->Microseconds : Own;
  FindingTiming &Timed = F.Timed.emplace(
      FindingTiming{Before, ByFix ? *ByFix : *ByProof, ByFix.has_value()});
  if (ByFix) {
    F.Remedy.Withdrawn =
        ByFix->isWrong() ||
        isMeasurablySlower(Before, ByFix->Microseconds.value_or(Before));
    F.Remedy.Verified = !F.Remedy.Withdrawn;
  }

  // A slow-lowering finding claims no more than that its variant is faster. Any
  // other may cost time even if one attempt at a cure did not help.
  bool RestsOnVariant = F.What == Kind::SlowLowering;
  bool HasCure = ByFix && F.Remedy.Verified && ByFix->agrees();
  double After = HasCure ? *ByFix->Microseconds : Before;
  if (ByProof && ByProof->agrees())
    After = std::min(After, *ByProof->Microseconds);
  bool Gains = isWorthwhileGain(Before, After);
  bool Refuted =
      RestsOnVariant && ByProof && (ByProof->agrees() || ByProof->isWrong());
  if (!Gains && !HasCure && !Refuted)
    return;
  F.Cost = std::max(0.0, (Before - After) / Own);
  Timed.Regraded = F.isWarning() != Gains;
  if (Timed.Regraded)
    flipSeverity(F);
  if (RestsOnVariant && ByProof && ByProof->agrees() && !Over)
    Timed.EstimatedMessage = std::exchange(
        F.Message, speedText(Before, *ByProof->Microseconds, Proof->Change));
}

static void joinKernel(KernelReport &K, const RecordedLaunch &Ran,
                       const LaunchFile &Files) {
  K.Timed = timeKernel(K, Ran, Files);
  for (VariantReport &V : K.Variants) {
    V.Timed = timeCode(V.CodeSha256, K, Ran);
    V.Measured = V.Timed ? V.Timed->Microseconds : std::nullopt;
    V.SameResult = V.Timed && V.Timed->Gave != Results::Unknown
                       ? Ran.variant(V.CodeSha256)->SameResult
                       : std::nullopt;
  }
  for (std::vector<Finding> *List : {&K.Findings, &K.Silenced}) {
    forgetTimings(*List);
    for (Finding &F : *List)
      judgeFinding(F, K, Ran);
  }
  if (K.Timed->Microseconds)
    for (auto Find : {findUnforeseenGain, findDifferentResult})
      if (std::optional<Finding> Found = Find(K))
        K.Findings.push_back(std::move(*Found));

  for (Finding &F : llvm::concat<Finding>(K.Findings, K.Silenced))
    if (F.Timed)
      F.Timed->Summary = timingText(F, *K.Timed);
  K.Timed->Summary = timingSentences(K);
  llvm::stable_sort(K.Findings, [](const Finding &A, const Finding &B) {
    return std::tie(A.Level, A.Cost) > std::tie(B.Level, B.Cost);
  });
}

/// Times on one architecture say nothing of the code for another.
static bool ranOnItsTarget(const KernelReport &K, const RecordedLaunch &Ran) {
  std::optional<Arch> Device = Arch::parse(Ran.DeviceArch);
  std::optional<Arch> Target = Arch::parse(K.Arch);
  if (const TimedVariant *Own = Ran.variant(K.CodeSha256))
    return Own->FailureCode != "load";
  return !Device || !Target || Device->Number == Target->Number;
}

void driver::joinTimes(const LaunchOverrides &Launches, Report &Whole) {
  for (KernelReport &K : Whole.Kernels) {
    const RecordedLaunch *Ran = Launches.recorded(K);
    if (!Ran || !ranOnItsTarget(K, *Ran) ||
        (!Ran->Microseconds && Ran->Variants.empty() && Ran->Skipped.empty()))
      continue;
    joinKernel(K, *Ran, Launches.Files);
  }
  llvm::stable_sort(Whole.Kernels,
                    [](const KernelReport &A, const KernelReport &B) {
                      return A.timeShare() > B.timeShare();
                    });
}
