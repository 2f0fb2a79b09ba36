// Advice follows the cause.

#include "lib/Correlate/Tracers.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

TEST(Advice, ThatOfTheCauseOutranksThatOfTheCheck) {
  Conclusion Known{blameSource(reason::NoContract())
                       .advising(advice::AllowContraction())
                       .Cause};
  EXPECT_EQ(chooseAdvice(Known, advice::FuseByName()).code(),
            "allow-contraction");
}

TEST(Advice, NeverAsksTheSourceToUndoWhatAPassDid) {
  Conclusion Known{{Stage::Llvm,
                    "vector-combine",
                    Confidence::Traced,
                    {reason::SplitVector(4)}}};
  EXPECT_EQ(chooseAdvice(Known, advice::MoveAsVector(16, false)).code(),
            "report-pass");
  EXPECT_EQ(chooseAdvice(Known, advice::UnrollMore()).code(), "unroll-more");
}

TEST(Advice, LeavesOutWhatWasRefuted) {
  Conclusion Known{blameSource(reason::PointersMayOverlap()).Cause,
                   {&advice::UseRestrict}};
  Known.EditFailed = true;
  EXPECT_EQ(
      chooseAdvice(Known, {advice::UseRestrict(), advice::ReadBeforeWriting()})
          .code(),
      "read-before-writing");
  EXPECT_EQ(chooseAdvice(Known, advice::UseRestrict()).code(), "none-known");
}

} // namespace
} // namespace gestell
