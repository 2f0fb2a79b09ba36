// Compares the measured times of a kernel's two sides.

#include "MeasuredTime.h"
#include "gestell/Wording/Timings.h"

namespace gestell {

static bool areComparable(const KernelReport &Old, const KernelReport &New) {
  if (!Old.Timed || !New.Timed || !Old.Timed->Microseconds ||
      !New.Timed->Microseconds || Old.Timed->Device != New.Timed->Device)
    return false;
  // Given one recording of a program, both sides get its time, which says
  // nothing of their difference.
  return Old.Timed->OfThisCode || New.Timed->OfThisCode ||
         Old.Timed->Microseconds != New.Timed->Microseconds;
}

void compareMeasuredTimes(KernelDiff &D) {
  if (!areComparable(*D.Old, *D.New))
    return;
  double Old = *D.Old->Timed->Microseconds, New = *D.New->Timed->Microseconds;
  Change Time{"time",
              text("{0} → {1} µs on {2}", timeText(Old), timeText(New),
                   deviceText(D.New->Timed->Device)),
              D.New->Source, Old, New};
  auto IsTime = [&](const Change &C) { return C.What == Time.What; };
  for (std::vector<Change> *List : {&D.Regressions, &D.Improvements, &D.Price})
    if (auto Estimated = llvm::find_if(*List, IsTime);
        Estimated != List->end()) {
      // What was blamed for the estimate explains a loss that is real.
      if (List == &D.Regressions && New > Old)
        Time.Cause = Estimated->Cause;
      List->erase(Estimated);
    }

  if (isWorthwhileGain(New, Old)) {
    llvm::append_range(D.Regressions, std::exchange(D.Price, {}));
    D.Regressions.insert(D.Regressions.begin(), std::move(Time));
    return;
  }
  if (isWorthwhileGain(Old, New))
    D.Improvements.insert(D.Improvements.begin(), std::move(Time));
  D.NoSlower = !isMeasurablySlower(Old, New);
  if (D.NoSlower)
    llvm::append_range(D.Price, std::exchange(D.Regressions, {}));
}

} // namespace gestell
