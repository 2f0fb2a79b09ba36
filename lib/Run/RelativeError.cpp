// Guesses a buffer's type from its bits, and compares two buffers of it.
//
// Trying both types and keeping the smaller error would be wrong: read as a
// double, any error in the first of two floats is below one in a million. So
// the type comes from the even words. Among floats these are numbers of
// everyday size, and among doubles they are the random end of a mantissa.
//
// A value that cancels to almost nothing keeps the rounding error of its
// operands. An error is therefore taken relative to the value or to the
// buffer's typical magnitude, whichever is larger.

#include "RelativeError.h"
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace gestell::run {

template <class T> static T elementAt(std::string_view Bytes, size_t Index) {
  T Value;
  std::memcpy(&Value, Bytes.data() + Index * sizeof(T), sizeof(T));
  return Value;
}

static bool holdsFloats(std::string_view Bytes) {
  // Three random words in eight are floats of this size, well below the share
  // that is asked for.
  constexpr float Largest = 0x1p48F;
  constexpr double LeastShare = 0.6;
  if (Bytes.size() % sizeof(double))
    return true;
  size_t Everyday = 0, NonZero = 0;
  for (size_t I = 0; I < Bytes.size() / sizeof(float); I += 2) {
    float Size = std::abs(elementAt<float>(Bytes, I));
    NonZero += Size != 0;
    Everyday += Size > 1 / Largest && Size < Largest;
  }
  return NonZero && Everyday >= LeastShare * NonZero;
}

/// The geometric mean. Nothing if the buffer is mostly small integers, which
/// read as subnormal numbers, or as NaNs if they are negative.
template <class T>
static std::optional<double> typicalMagnitude(std::string_view Bytes) {
  int64_t Exponents = 0, Normal = 0, Other = 0;
  for (size_t I = 0; I < Bytes.size() / sizeof(T); ++I) {
    T Value = elementAt<T>(Bytes, I);
    if (std::isnormal(Value)) {
      Exponents += std::ilogb(Value);
      ++Normal;
    } else if (Value != 0) {
      ++Other;
    }
  }
  if (Normal <= Other)
    return std::nullopt;
  return std::exp2(static_cast<double>(Exponents) / Normal);
}

template <class T>
static std::optional<double> maxErrorAs(std::string_view Expected,
                                        std::string_view Actual) {
  size_t Count = Expected.size() / sizeof(T);
  std::optional<double> Typical = typicalMagnitude<T>(Expected);
  if (!Typical ||
      Expected.substr(Count * sizeof(T)) != Actual.substr(Count * sizeof(T)))
    return std::nullopt;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  double Largest = 0;
  for (size_t I = 0; I < Count; ++I) {
    if (elementAt<Bits>(Expected, I) == elementAt<Bits>(Actual, I))
      continue;
    double A = elementAt<T>(Expected, I), B = elementAt<T>(Actual, I);
    if (!std::isfinite(A) || !std::isfinite(B))
      return std::nullopt;
    double Scale = std::max({std::abs(A), std::abs(B), *Typical});
    Largest = std::max(Largest, std::abs(A / Scale - B / Scale));
  }
  return Largest;
}

std::optional<double> maxRelativeError(std::string_view Expected,
                                       std::string_view Actual) {
  assert(Expected.size() == Actual.size() && "two results of one buffer");
  return holdsFloats(Expected) ? maxErrorAs<float>(Expected, Actual)
                               : maxErrorAs<double>(Expected, Actual);
}

} // namespace gestell::run
