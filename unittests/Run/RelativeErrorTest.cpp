// The error between two buffers whose type is not known.

#include "RelativeError.h"
#include "gtest/gtest.h"
#include <cmath>
#include <random>

namespace gestell::run {
namespace {

template <typename T>
std::optional<double> errorOf(const std::vector<T> &A,
                              const std::vector<T> &B) {
  auto BytesOf = [](const std::vector<T> &Values) {
    return std::string_view(reinterpret_cast<const char *>(Values.data()),
                            Values.size() * sizeof(T));
  };
  return maxRelativeError(BytesOf(A), BytesOf(B));
}

template <typename T> void expectPlantedErrorsAreFound() {
  std::mt19937 Random(1);
  for (int Trial = 0; Trial != 200; ++Trial) {
    double Scale = std::pow(10, int(Random() % 17) - 8);
    std::uniform_real_distribution<double> Value(Scale, 2 * Scale);
    std::vector<T> Expected(256 + Random() % 256);
    for (T &Element : Expected)
      Element = Value(Random);
    std::vector<T> Actual = Expected;
    double Planted = std::pow(10, -1 - int(Random() % 4));
    Actual[Random() % Actual.size()] *= 1 - Planted;
    // The typical magnitude, which is up to twice the value, may be the scale.
    double Found = errorOf(Expected, Actual).value_or(-1);
    EXPECT_GE(Found, Planted / 2);
    EXPECT_LE(Found, Planted * 1.01);
  }
}

TEST(RelativeError, FindsAnErrorInAnyOneFloat) {
  expectPlantedErrorsAreFound<float>();
}

TEST(RelativeError, FindsAnErrorInAnyOneDouble) {
  expectPlantedErrorsAreFound<double>();
}

TEST(RelativeError, ForgivesAValueThatCancelled) {
  EXPECT_LT(
      errorOf<float>({3, 5, 1e-7, 2, 7, 4}, {3, 5, -1e-7, 2, 7, 4}).value_or(1),
      RoundingTolerance);
}

TEST(RelativeError, DoesNotTakeIntegersForCloseFloats) {
  EXPECT_FALSE(errorOf<int32_t>({1000000, 7, 8, 9}, {1000001, 7, 8, 9}));
  EXPECT_FALSE(errorOf<int32_t>({-1000000, -7, -8}, {-1000001, -7, -8}));
  EXPECT_FALSE(errorOf<int64_t>({1000000, 7}, {1000001, 7}));
}

TEST(RelativeError, HasNoneForANewNaN) {
  EXPECT_FALSE(errorOf<float>({1, 2, 3}, {1, NAN, 3}));
  EXPECT_EQ(errorOf<float>({1, NAN, 4}, {1, NAN, 2}), 0.5);
}

} // namespace
} // namespace gestell::run
