// The words for a GPU and its times.

#include "gestell/Wording/Timings.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

TEST(Timings, NameAGpuByItsModel) {
  EXPECT_EQ(deviceText("NVIDIA H100 80GB HBM3"), "an H100");
  EXPECT_EQ(deviceText("NVIDIA A100-SXM4-80GB"), "an A100");
  EXPECT_EQ(deviceText("NVIDIA GeForce RTX 4090"), "an RTX 4090");
  EXPECT_EQ(deviceText("Tesla T4"), "a T4");
  EXPECT_EQ(deviceText(""), "a GPU");
}

TEST(Timings, AShortKernelNeedsMoreThanARatioToDiffer) {
  EXPECT_TRUE(isWorthwhileGain(106, 100));
  EXPECT_FALSE(isWorthwhileGain(104, 100));
  EXPECT_FALSE(isWorthwhileGain(3.4, 3.2));
}

} // namespace
} // namespace gestell
