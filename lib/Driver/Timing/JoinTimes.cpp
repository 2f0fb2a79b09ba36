// Matches measured times to compiles by the hash of their code, and lets them
// overrule the estimates.

#include "JoinTimes.h"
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
  Timed.Summary = timingSentences(Timed);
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

static void forgetTiming(Finding &F) {
  if (!F.Timed)
    return;
  F.Remedy.Verified |= std::exchange(F.Remedy.Withdrawn, false);
  if (F.Timed->Regraded)
    flipSeverity(F);
  F.Timed.reset();
}

static void judgeFinding(Finding &F, const KernelReport &K,
                         const RecordedLaunch &Ran) {
  std::optional<CodeTiming> After;
  if (F.Remedy.Verified)
    After = timeCode(F.Remedy.CodeSha256, K, Ran);
  if (!After)
    return;
  double Before = *K.Timed->Microseconds;
  FindingTiming &Timed = F.Timed.emplace(FindingTiming{Before, *After, true});
  F.Remedy.Withdrawn =
      After->isWrong() ||
      (After->Microseconds && isMeasurablySlower(Before, *After->Microseconds));
  F.Remedy.Verified = !F.Remedy.Withdrawn;
  // A bad fix does not show that the finding costs nothing.
  if (F.Remedy.Withdrawn || !After->Microseconds)
    return;
  F.Cost = std::max(0.0, 1 - *After->Microseconds / Before);
  Timed.Regraded =
      F.isWarning() != isWorthwhileGain(Before, *After->Microseconds);
  if (Timed.Regraded)
    flipSeverity(F);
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
    K.Timed = timeKernel(K, *Ran, Launches.Files);
    for (Finding &F : K.Findings) {
      forgetTiming(F);
      judgeFinding(F, K, *Ran);
      if (F.Timed)
        F.Timed->Summary = timingText(F, *K.Timed);
    }
    llvm::stable_sort(K.Findings, [](const Finding &A, const Finding &B) {
      return std::tie(A.Level, A.Cost) > std::tie(B.Level, B.Cost);
    });
  }
  llvm::stable_sort(Whole.Kernels,
                    [](const KernelReport &A, const KernelReport &B) {
                      return A.timeShare() > B.timeShare();
                    });
}
