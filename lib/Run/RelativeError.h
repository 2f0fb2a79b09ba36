// How far apart two results are, when nothing says what type they have.

#ifndef GESTELL_RUN_RELATIVEERROR_H
#define GESTELL_RUN_RELATIVEERROR_H

#include <optional>
#include <string_view>

namespace gestell::run {

/// Results that may change rounding count as the same up to this error. It is
/// about a thousand roundings of a float, as a long sum can gather.
constexpr double RoundingTolerance = 1e-4;

/// The largest relative error between two buffers of one size, read as floats
/// or as doubles. Nothing if what differs is not a finite number of that type.
std::optional<double> maxRelativeError(std::string_view Expected,
                                       std::string_view Actual);

} // namespace gestell::run

#endif
