// Where two compiles part, on hand-made digests.

#include "lib/Compare/Divergence.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

using Digests = std::vector<DigestReport>;
using Names = std::vector<std::string>;

DigestReport runOf(StringRef Pass, unsigned Position, uint32_t Digest = 1,
                   unsigned Level = 1) {
  return {Level, Pass.str(), "optimizer", 1, Position, Digest};
}

Origin blamed(const Digests &Old, const Digests &New,
              const Names &Lacking = {}) {
  Names All = {"sroa",        "inline", "licm",
               "loop-unroll", "gvn",    "function-attrs"};
  Names Fewer = All;
  llvm::erase_if(Fewer,
                 [&](StringRef P) { return llvm::is_contained(Lacking, P); });
  return findDivergence({Old, All}, {New, Fewer}).value_or(Origin());
}

TEST(Divergence, EqualRunsHaveNone) {
  Digests Runs = {runOf("sroa", 1), runOf("gvn", 5)};
  EXPECT_EQ(blamed(Runs, Runs).Where, Stage::Unknown);
}

TEST(Divergence, TheFirstUnequalRunIsBlamedAndNotItsFollowers) {
  Origin Cause =
      blamed({runOf("sroa", 1), runOf("licm", 3, 7), runOf("gvn", 5, 8)},
             {runOf("sroa", 1), runOf("licm", 3, 9), runOf("gvn", 5, 2)});
  EXPECT_EQ(Cause.Pass, "licm");
  EXPECT_EQ(Cause.Code, "acts-otherwise");
  EXPECT_EQ(Cause.Sure, Confidence::Traced);
}

TEST(Divergence, OfTwoOneSidedRunsTheEarlierIsBlamed) {
  Digests Unrolled = {runOf("sroa", 1), runOf("loop-unroll", 3)};
  Digests Rolled = {runOf("sroa", 1), runOf("licm", 6)};
  EXPECT_EQ(blamed(Unrolled, Rolled).Pass, "loop-unroll");
  EXPECT_EQ(blamed(Rolled, Unrolled).Pass, "loop-unroll");
}

TEST(Divergence, PositionsCountFromTheLastSharedRun) {
  EXPECT_EQ(blamed({runOf("sroa", 10), runOf("loop-unroll", 11)},
                   {runOf("sroa", 2), runOf("licm", 5)})
                .Pass,
            "loop-unroll");
}

TEST(Divergence, ACalleeComesBeforeItsInlining) {
  EXPECT_EQ(blamed({runOf("gvn", 9, 1, 0), runOf("inline", 2, 4)},
                   {runOf("inline", 2, 5)})
                .Pass,
            "gvn");
}

TEST(Divergence, ALonePassThatLeavesNoTraceIsOnlyInferred) {
  Origin Cause =
      blamed({runOf("gvn", 5, 1)}, {runOf("gvn", 5, 2)}, {"function-attrs"});
  EXPECT_EQ(Cause.Pass, "function-attrs");
  EXPECT_EQ(Cause.Sure, Confidence::Inferred);
}

} // namespace
} // namespace gestell
