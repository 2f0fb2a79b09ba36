// What is said of times and results that were measured on a GPU.

#ifndef GESTELL_WORDING_TIMINGS_H
#define GESTELL_WORDING_TIMINGS_H

#include "gestell/Report/Kernel.h"

namespace gestell {

/// "967", "12.4" or "3.26": about three digits of a time in microseconds.
std::string timeText(double Microseconds);

/// "an H100", from the name that the driver gives.
std::string deviceText(StringRef Device);

/// "same results", "results within 2.4e-07", "it faulted".
std::string resultsText(const CodeTiming &Timed);

/// "967 → 534 µs on an H100, same results", and what followed from that.
std::string timingText(const Finding &F, const KernelTiming &Kernel);

/// A sentence for the kernel's time, and one for each doubt about it.
std::vector<std::string> timingSentences(const KernelTiming &Timed);

} // namespace gestell

#endif
