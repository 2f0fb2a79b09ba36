// What is said of times and results that were measured on a GPU.

#ifndef GESTELL_WORDING_TIMINGS_H
#define GESTELL_WORDING_TIMINGS_H

#include "gestell/Report/Kernel.h"
#include "gestell/Wording/Message.h"

namespace gestell {

// In each, the first argument is the change that gave a variant.
namespace timing {
GESTELL_MESSAGE(
    OnlyMeasured,
    Wording("only-measured",
            "the GPU shows a gain {0} that the estimate did not foresee"));
GESTELL_MESSAGE(CompileSo, Wording("compile-so", "compile it {0}"));
GESTELL_MESSAGE(DifferentResult,
                Wording("different-result",
                        "the results change {0}: a miscompile, or undefined "
                        "behaviour{1:select=|, unless rounding or the order of "
                        "atomics explains it}"));
GESTELL_MESSAGE(ChangesHere,
                Wording("results-change-here",
                        "two compiles that should agree do not, and one of "
                        "them is {0}; either may be the right one"));
GESTELL_MESSAGE(
    ChangesAnywhere,
    Wording("results-change-anywhere",
            "the results change {0}, but with unrelated changes too, so "
            "undefined behaviour or a race is the likelier cause"));
GESTELL_MESSAGE(
    Sanitize,
    Wording("sanitize",
            "look for undefined behaviour and races with compute-sanitizer, "
            "and if there are none, report it to the compiler's authors"));
} // namespace timing

/// "the kernel runs 1.81× as fast without licm".
std::string speedText(double Before, double After, StringRef Change);

/// "967", "12.4" or "3.26": about three digits of a time in microseconds.
std::string timeText(double Microseconds);

/// "an H100", from the name that the driver gives.
std::string deviceText(StringRef Device);

/// "same results", "results within 2.4e-07", "it faulted".
std::string resultsText(const CodeTiming &Timed);

/// "967 → 534 µs on an H100, same results", and what followed from that.
std::string timingText(const Finding &F, const KernelTiming &Kernel);

/// A sentence for the kernel's time, and one for each doubt about it.
std::vector<std::string> timingSentences(const KernelReport &K);

} // namespace gestell

#endif
