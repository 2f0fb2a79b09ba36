// The bisection of a compile, and the reduction of a pair of PTX files.

#include "lib/Bisect/PassRuns.h"
#include "lib/Bisect/PtxPair.h"
#include "gtest/gtest.h"

namespace gestell::bisect {
namespace {

TEST(PassRuns, ReadsEachFormOfUnit) {
  std::vector<PassRun> Runs =
      parsePassRuns("BISECT: running pass (1) GlobalDCEPass on [module]\n"
                    "warning: something else\n"
                    "BISECT: running pass (2) inline on (scale)\n"
                    "BISECT: running pass (3) licm on loop %<unnamed loop> in "
                    "function scale\n"
                    "BISECT: running pass (4) Early CSE on function (sum)\n"
                    "BISECT: running pass (5) Loop Strength Reduction on loop\n"
                    "BISECT: NOT running pass (6) gvn on sum\n");
  std::string Read;
  for (const PassRun &Run : Runs)
    Read += text("{0} {1}/{2};", Run.Number, Run.Pass, Run.Function);
  EXPECT_EQ(Read, "1 GlobalDCEPass/;2 inline/scale;3 licm/scale;4 Early "
                  "CSE/sum;5 Loop Strength Reduction/sum;");
}

TEST(PassRuns, FindsEveryFirstStep) {
  for (size_t Count = 1; Count != 20; ++Count)
    for (size_t First = 0; First != Count; ++First)
      EXPECT_EQ(
          firstThatShows(Count, [&](size_t Step) { return Step >= First; }),
          First);
}

TEST(PassRuns, GoesRoundACrashAndGivesUpOnMany) {
  auto Shows = [](size_t Step) -> std::optional<bool> {
    if (Step > 40 && Step < 60)
      return std::nullopt;
    return Step >= 90;
  };
  EXPECT_EQ(firstThatShows(100, Shows), 90U);
  EXPECT_EQ(firstThatShows(100, [](size_t) { return std::optional<bool>(); }),
            std::nullopt);
}

constexpr const char *NamedModule = R"(// a secret comment
.version 8.0
.target sm_90
.address_size 64
.global .align 4 .b8 secret_table[8];
.global .align 4 .b8 unused_table[8];
.visible .entry other_kernel()
{
	ret;
}
.visible .entry secret_kernel(
	.param .u64 secret_kernel_param_0
)
{
	.reg .b32 %r<6>;
	.reg .b64 %rd<2>;
	.loc 1 2 3
	ld.param.u64 %rd1, [secret_kernel_param_0];
	ld.global.u32 %r1, [secret_table];
secret_label:
	add.s32 %r2, %r1, 1;
	xor.b32 %r3, %r2, 5;
	popc.b32 %r4, %r3;
	st.global.u32 [%rd1], %r4;
	brev.b32 %r5, %r1;
	st.global.u32 [%rd1+4], %r5;
	ret;
}
.file 1 "secret.cu"
)";

TEST(PtxPair, IsolationLeavesNoName) {
  std::string Ptx = llvm::cantFail(isolatePtx(NamedModule, "secret_kernel"));
  for (StringRef Gone : {"secret", "unused", "other", ".loc"})
    EXPECT_FALSE(StringRef(Ptx).contains(Gone)) << Ptx;
  EXPECT_TRUE(StringRef(Ptx).contains("data_0[8]")) << Ptx;
  EXPECT_EQ(countStatements(Ptx), 9U);
}

TEST(PtxPair, ShrinksAndKeepsEachRegisterDefined) {
  std::string Ptx = llvm::cantFail(isolatePtx(NamedModule, "secret_kernel"));
  PtxPair Small = shrinkPair({Ptx, Ptx}, [](const PtxPair &Candidate) {
    return StringRef(Candidate.New).contains("popc");
  });
  EXPECT_EQ(Small.Old, Small.New);
  // Two loads, the count, a store and the return.
  EXPECT_EQ(countStatements(Small.New), 5U) << Small.New;
  EXPECT_TRUE(StringRef(Small.New).contains("popc.b32 %r4, %r1;")) << Small.New;
}

} // namespace
} // namespace gestell::bisect
