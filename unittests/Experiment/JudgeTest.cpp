// The judge, on hand-written SASS with hand-made findings.

#include "lib/Experiment/Judge.h"
#include "gestell/Wording/Replays.h"
#include "unittests/HandMade.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

constexpr const char *Straight =
    "FMUL R0, R0, R1\nMUFU.RCP R0, R0\nSTG.E desc[UR4][R2.64], R0\nEXIT";
constexpr const char *Branching = "@P0 BRA 0x20\nMUFU.RCP R0, R0\nFMUL R0, R0, "
                                  "R1\nSTG.E desc[UR4][R2.64], R0\nEXIT";

struct Compiled : Replay {
  explicit Compiled(StringRef Sass) {
    Code = llvm::cantFail(kernelFromText(Sass));
    Traced.Code = &Code;
    Traced.Facts = std::make_unique<KernelFacts>(Code, Launch());
  }

  /// Adds a warning on the second instruction.
  Compiled &warns(Kind What, unsigned Line = 5) {
    Observation &Seen = Traced.Observations.emplace_back();
    Seen.Found = {What, Severity::Warning, "", {"k.cu", Line},
                  {},   {InstructionBytes}};
    Seen.Groups = {{1}};
    Traced.Traces.emplace_back(blameNobody(reason::NotInLedger()));
    return *this;
  }
};

std::string resultOf(const Compiled &Before, const Compiled &After,
                     Effect Sought = Effect::Removes) {
  return describeExperiment(replay::NoChange(),
                            Before.Traced.Observations.front().Found.What,
                            judge(Before.Traced, 0, After, Sought))
      .Result;
}

TEST(Judge, AFindingThatGoesHasItsPrice) {
  EXPECT_EQ(resultOf(Compiled(Straight).warns(Kind::SlowDiv),
                     Compiled(Branching).warns(Kind::Divergence)),
            "it goes: instructions that show it 1 → 0, kernel 4 → 5 "
            "instructions, a new divergence warning");
}

TEST(Judge, AFindingThatMovedToAnotherLineRemains) {
  EXPECT_EQ(resultOf(Compiled(Straight).warns(Kind::SlowDiv),
                     Compiled(Straight).warns(Kind::SlowDiv, 9)),
            "it remains");
}

TEST(Judge, AnotherLinesOwnFindingIsNotThisOne) {
  EXPECT_TRUE(judge(Compiled(Straight)
                        .warns(Kind::SlowDiv)
                        .warns(Kind::SlowDiv, 9)
                        .Traced,
                    0, Compiled(Straight).warns(Kind::SlowDiv, 9))
                  .cures());
}

TEST(Judge, ABranchCuresOnlyASpeculation) {
  Compiled Before(Straight), After(Branching);
  Before.warns(Kind::SlowDiv);
  After.warns(Kind::SlowDiv);
  EXPECT_EQ(judge(Before.Traced, 0, After, Effect::RunsLess).What,
            Judgement::Result::RunsLess);
  EXPECT_EQ(judge(Before.Traced, 0, After).What, Judgement::Result::Remains);
  EXPECT_EQ(judge(After.Traced, 0, Before, Effect::RunsLess).What,
            Judgement::Result::Remains);
}

TEST(Judge, AKernelThatLostItsWorkDoesNotCount) {
  EXPECT_EQ(resultOf(Compiled(Straight).warns(Kind::SlowDiv),
                     Compiled("FMUL R0, R0, R1\nEXIT")),
            "the replay does not count: the kernel lost its stores");
}

TEST(Judge, ASpillThatBecameAnArrayIsNoCure) {
  EXPECT_EQ(resultOf(Compiled(Straight).warns(Kind::Spill),
                     Compiled(Straight).warns(Kind::LocalMemory)),
            "no cure: a new local-memory warning");
}

TEST(Judge, LanesThatCanNoLongerBeCountedAreNoCure) {
  EXPECT_FALSE(
      judge(Compiled(Straight).warns(Kind::Uncoalesced).Traced, 0,
            Compiled("FMUL R0, R0, R1\nST.E desc[UR4][R2.64], R0\nEXIT"))
          .cures());
}

} // namespace
} // namespace gestell
