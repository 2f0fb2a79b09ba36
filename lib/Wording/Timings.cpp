// Words measured times and results.

#include "gestell/Wording/Timings.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

std::string timeText(double Microseconds) {
  return text(Microseconds < 10    ? "{0:F2}"
              : Microseconds < 100 ? "{0:F1}"
                                   : "{0:F0}",
              Microseconds);
}

std::string speedText(double Before, double After, StringRef Change) {
  return isMeasurablySlower(After, Before)
             ? text("the kernel runs {0:F2}× as fast {1}", Before / After,
                    Change)
             : text("the kernel is no faster {0}, though the estimate says so",
                    Change);
}

std::string deviceText(StringRef Device) {
  for (StringRef Brand : {"NVIDIA ", "GeForce ", "Tesla "})
    Device.consume_front(Brand);
  // The model ends with its number; the memory and the board follow.
  Device = Device.take_front(
      Device.find_first_of(" -", Device.find_first_of("0123456789")));
  if (Device.empty())
    return "a GPU";
  bool SpokenWithVowel = StringRef("AEFHILMNORSX").contains(Device.front());
  return (SpokenWithVowel ? "an " : "a ") + Device.str();
}

std::string resultsText(const CodeTiming &Timed) {
  std::string Error = text("{0:e1}", Timed.MaxError.value_or(0));
  switch (Timed.Gave) {
  case Results::Unknown:
    return Timed.Failure.empty() ? "results not compared" : Timed.Failure;
  case Results::Same:
    return "same results";
  case Results::Rounded:
    return "results within " + Error;
  case Results::Different:
    return Timed.MaxError ? "results differ by up to " + Error
                          : "different results";
  case Results::Varying:
    return "results not compared, as they vary from run to run";
  case Results::Faulted:
  case Results::Hung:
    return Timed.Failure;
  }
  llvm_unreachable("every result has its words");
}

std::string timingText(const Finding &F, const KernelTiming &Kernel) {
  const FindingTiming &Timed = *F.Timed;
  std::string Device = deviceText(Kernel.Device);
  std::string Text =
      Timed.After.Microseconds
          ? text("{0} → {1} µs on {2}, {3}", timeText(Timed.Before),
                 timeText(*Timed.After.Microseconds), Device,
                 resultsText(Timed.After))
          : text("no time on {0}: {1}", Device, resultsText(Timed.After));
  if (F.Remedy.Withdrawn)
    Text += "; so the fix is withdrawn";
  if (Timed.Regraded)
    Text += F.isWarning() ? "; that gain makes it a warning"
                          : "; so it is only a note";
  return Text;
}

std::vector<std::string> timingSentences(const KernelReport &K) {
  const KernelTiming &Timed = *K.Timed;
  SmallVector<std::string> Parts;
  std::string Device = deviceText(Timed.Device);
  if (Timed.Microseconds)
    Parts.push_back(text("{0} µs on {1}{2}", timeText(*Timed.Microseconds),
                         Device,
                         Timed.OfThisCode ? "" : ", as the program was built"));
  if (Timed.Launches)
    Parts.push_back(text("{0} launch{1}", *Timed.Launches,
                         *Timed.Launches == 1 ? "" : "es"));
  if (Timed.Share)
    Parts.push_back(*Timed.Share < 0.01
                        ? "under 1% of the program's time on the GPU"
                        : text("{0:F0}% of the program's time on the GPU",
                               *Timed.Share * 100));
  std::vector<std::string> Sentences;
  if (!Parts.empty())
    Sentences.push_back(llvm::join(Parts, ", "));
  if (!Timed.Skipped.empty())
    Sentences.push_back("no variant was timed: " + Timed.Skipped);
  else if (!Timed.Microseconds)
    Sentences.emplace_back("the variants that were timed are of other code; "
                           "save and time them again");
  if (Timed.Repeats == false)
    Sentences.emplace_back("it differs from itself: two runs from the same "
                           "memory gave different results");
  if (Timed.Program && Timed.Program->isWrong())
    Sentences.push_back(
        text("the program's own build of it is not this one ({0}); check that "
             "it has the same source and flags",
             resultsText(*Timed.Program)));
  // As a note it is hidden by default, and it is too grave for that.
  for (const Finding &F : K.Findings)
    if (F.What == Kind::DifferentResult && !F.isWarning())
      Sentences.push_back(text("it gave different results {0}, which may be a "
                               "miscompile or undefined behaviour (--notes)",
                               F.Experiments.front().Change));
  return Sentences;
}

} // namespace gestell
