// The estimate on SASS that was written by hand.

#include "gestell/Cost/Estimate.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Cost/Gpu.h"
#include "test/Tools/SassText.h"
#include "gtest/gtest.h"
#include <random>

using namespace gestell;

namespace {

constexpr unsigned LoadOfSum = 8;

/// Each thread sums `in[thread * stride]`, `in[... + threads]` and so on, for
/// `trips` trips. The addition waits for the load on scoreboard 2.
Kernel summingKernel() {
  Kernel K = llvm::cantFail(kernelFromText(R"(
    S2R R0, SR_TID.X
    S2R R1, SR_CTAID.X
    IMAD R0, R1, c[0x0][0x0], R0
    IMAD R0, R0, c[0x0][0x21c], RZ
    MOV R1, c[0x0][0x0]
    IMAD R1, R1, c[0x0][0xc], RZ
    MOV R6, RZ
    IMAD.WIDE.U32 R2, R0, 0x4, c[0x0][0x210]
    LDG.E R4, [R2.64] ; 0x0741
    IMAD R0, R1, c[0x0][0x21c], R0
    IADD3 R6, R6, 0x1, RZ
    ISETP.NE.AND P0, PT, R6, c[0x0][0x218], PT
    FADD R5, R5, R4 ; 0x27e1
    @P0 BRA 0x70
    STG.E [R2.64], R5
    EXIT)"));
  K.Parameters = {{0x210, 8}, {0x218, 4}, {0x21c, 4}};
  return K;
}

Launch launchOfSum(unsigned Blocks, uint32_t Trips, uint32_t Stride = 1) {
  Launch Shape{Dim3{256, 1, 1}, LaunchSource::Option, 0, Dim3{Blocks, 1, 1},
               LaunchSource::Option};
  Shape.Arguments.resize(3);
  Shape.Arguments[1].give(0,
                          StringRef(reinterpret_cast<const char *>(&Trips), 4));
  Shape.Arguments[2].give(
      0, StringRef(reinterpret_cast<const char *>(&Stride), 4));
  return Shape;
}

TEST(Estimate, CountsAnyNumberOfTrips) {
  Kernel K = summingKernel();
  std::mt19937 Random(1);
  for (unsigned Round = 0; Round != 40; ++Round) {
    uint32_t Trips = 1 + (Random() >> (2 + Random() % 29));
    KernelFacts Facts(K, launchOfSum(1, Trips));
    EXPECT_NEAR(estimateOf(Facts).executions(LoadOfSum), Trips, 1e-6 * Trips);
    EXPECT_EQ(estimateOf(Facts).executions(LoadOfSum + 6), 1) << Trips;
  }
}

TEST(Estimate, OverlapPaysOnlyWhileMemoryIsIdle) {
  Kernel K = summingKernel();
  KernelFacts Few(K, launchOfSum(16, 20000));
  EXPECT_EQ(estimateOf(Few).limit(), Bottleneck::Latency);
  EXPECT_GT(estimateOf(Few).gain(WhatIf().overlap(LoadOfSum, 4)), 0.6);

  KernelFacts Saturated(K, launchOfSum(4096, 200, /*Stride=*/8));
  EXPECT_EQ(estimateOf(Saturated).limit(), Bottleneck::Dram);
  EXPECT_LT(estimateOf(Saturated).gain(WhatIf().overlap(LoadOfSum, 4)), 0.1);
  EXPECT_GT(estimateOf(Saturated).gain(WhatIf().coalesce(LoadOfSum)), 0.6);
  EXPECT_NEAR(estimateOf(Saturated).gain(WhatIf().scale(LoadOfSum, 1)), 0,
              1e-6);
}

TEST(Estimate, NeverBeatsTheBandwidth) {
  Kernel K = summingKernel();
  for (const Gpu &Device : knownGpus()) {
    KernelFacts Facts(K, launchOfSum(2048, 1000));
    double Bytes = 2048.0 * 256 * 1000 * 4;
    EXPECT_GE(Estimate(Facts, Device).microseconds(),
              Bytes / Device.DramGigabytes / 1e3)
        << Device.Name.str();
  }
}

TEST(Estimate, HandsItsAssumptionsOn) {
  Kernel K = summingKernel();
  KernelFacts First(K, Launch());
  const Estimate &Cost = estimateOf(First);
  EXPECT_EQ(Cost.assumed(),
            (SmallVector<StringRef, 3>{"block", "grid", "arguments"}));
  KernelFacts Second(K, Cost.launch());
  EXPECT_EQ(estimateOf(Second).microseconds(), Cost.microseconds());
  EXPECT_EQ(estimateOf(Second).assumed(), Cost.assumed());
}

TEST(Estimate, ReadsCapturedContents) {
  Kernel K = llvm::cantFail(kernelFromText(R"(
    LDC.64 R2, c[0x0][0x210]
    LDG.E R0, [R2.64]
    IADD3 R0, R0, -0x1, RZ
    ISETP.GT.AND P0, PT, R0, RZ, PT
    @P0 BRA 0x20
    EXIT)"));
  K.Parameters = {{0x210, 8}};
  Launch Shape{Dim3{32, 1, 1}, LaunchSource::Option, 0, Dim3{1, 1, 1},
               LaunchSource::Option};
  Shape.Arguments.emplace_back().give(0, StringRef("\0\0\0\0\0\x7f\0\0", 8));
  Shape.Buffers = {{0x7f0000000000, 4}};
  EXPECT_FALSE(KernelFacts(K, Shape).execution().DataBranches.empty());

  Shape.Buffers[0].Contents =
      std::make_shared<const std::string>("\x88\x13\0\0", 4);
  KernelFacts Captured(K, Shape);
  EXPECT_NEAR(estimateOf(Captured).executions(2), 5000, 0.01);
  EXPECT_FALSE(estimateOf(Captured).isUnsure());
}

TEST(Gpu, IsFoundByADeviceName) {
  EXPECT_EQ(findGpu("NVIDIA H100 80GB HBM3")->Name, "h100");
  EXPECT_EQ(findGpu("NVIDIA A100-SXM4-40GB")->Name, "a100");
  EXPECT_EQ(findGpu("NVIDIA A10")->Name, "a10");
  EXPECT_EQ(findGpu("rtx4090")->Name, "4090");
  EXPECT_EQ(findGpu("NVIDIA L40"), nullptr);
  EXPECT_EQ(findGpu(""), nullptr);
}

} // namespace
