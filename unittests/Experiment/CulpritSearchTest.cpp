// The search for a culprit, against replays whose results are given.

#include "lib/Experiment/CulpritSearch.h"
#include "gestell/Wording/Reasons.h"
#include "unittests/HandMade.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

using Ending = Judgement::Result;

Suspect suspectPass(StringRef Pass, Confidence Sure, unsigned Run = 1) {
  Suspect S{{Stage::Llvm, Pass.str(), Sure, {reason::ChangedAndNeeded()}},
            Override{&change::SkipPass, Pass.str()}};
  S.Cause.Run = Run;
  S.Cause.When = Phase::Optimizer;
  return S;
}

Judgement goes(bool Faster = true) {
  Judgement J{Ending::Goes};
  J.Improves = Faster;
  return J;
}

Judgement remains(const TraceResult &As) {
  Judgement J{Ending::Remains};
  J.Before.Flagged = J.After.Flagged = 8;
  J.Before.SpillBytes = 32;
  J.After.SpillBytes = 40;
  J.Remaining = &As;
  return J;
}

struct Searched {
  Attribution Cause;
  std::vector<std::string> Replays;
};

/// Any replay that \p Results does not list leaves the finding as it was.
Searched search(const TraceResult &Trace, Kind What,
                const std::map<std::string, Judgement> &Results) {
  CulpritSearch Search(Trace,
                       {What, {}, false, [](const Variant &) { return true; }});
  Searched Done;
  for (auto Now :
       {CulpritSearch::Step::Suspects, CulpritSearch::Step::OtherPasses})
    for (bool More = true; More;) {
      std::vector<CulpritSearch::Attempt> Round = Search.plan(Now, 8);
      More = !Round.empty();
      for (const CulpritSearch::Attempt &A : Round) {
        auto Listed = Results.find(
            Done.Replays.emplace_back(render(A.Changes.describe())));
        Search.learn(Listed == Results.end() ? remains(Trace) : Listed->second);
      }
    }
  Done.Cause = Search.conclusion();
  return Done;
}

TraceResult doubtedIndex() {
  TraceResult Trace = blameSource(reason::SourceIndex(), Confidence::Inferred);
  Trace.Authors = {suspectPass("gvn", Confidence::Inferred),
                   suspectPass("instcombine", Confidence::Inferred, 5),
                   suspectPass("instcombine", Confidence::Inferred, 2)};
  return Trace;
}

TEST(CulpritSearch, ATracedSuspectThatHoldsTakesOneReplay) {
  TraceResult Trace = suspectPass("licm", Confidence::Traced);
  Trace.Suspects.push_back(suspectPass("gvn", Confidence::Inferred));
  Searched Done = search(Trace, Kind::Spill, {{"without licm", goes()}});
  EXPECT_EQ(summary(Done.Cause), "llvm licm confirmed changed-and-needed");
  EXPECT_EQ(Done.Replays.size(), 1U);
}

TEST(CulpritSearch, FollowsThePassThatRedoesTheWork) {
  TraceResult Again = suspectPass("machine-sink", Confidence::Traced);
  Searched Done = search(suspectPass("sink", Confidence::Traced), Kind::Spill,
                         {{"without sink", remains(Again)},
                          {"without sink and machine-sink", goes()}});
  EXPECT_EQ(summary(Done.Cause), "llvm sink confirmed changed-and-needed");
  EXPECT_EQ(Done.Cause.Followers, std::vector<std::string>{"machine-sink"});
}

TEST(CulpritSearch, AnEstimateYieldsToItsReplay) {
  EXPECT_EQ(
      summary(search(suspectPass("licm", Confidence::Traced), Kind::Spill, {})
                  .Cause),
      "unknown inferred suspect-cleared");
}

TEST(CulpritSearch, APassIsClearedIfTheSourceHasItAnyway) {
  TraceResult Anyway = blameSource(reason::SourceIsDouble());
  Suspect Maker = suspectPass("gvn", Confidence::Traced);
  Maker.MayHaveRewritten = true;
  EXPECT_EQ(
      summary(
          search(Maker, Kind::Fp64, {{"without gvn", remains(Anyway)}}).Cause),
      "source traced source-is-double");
}

TEST(CulpritSearch, AProvedSourceTakesNoReplay) {
  TraceResult Trace = doubtedIndex();
  Trace.Suspects.front().Cause.Sure = Confidence::Traced;
  EXPECT_TRUE(search(Trace, Kind::Uncoalesced, {}).Replays.empty());
}

TEST(CulpritSearch, OneControlReplayProvesAnIndex) {
  Searched Done = search(doubtedIndex(), Kind::Uncoalesced, {});
  EXPECT_EQ(summary(Done.Cause), "source traced source-index");
  EXPECT_EQ(Done.Replays,
            std::vector<std::string>{"without gvn and instcombine"});
}

TEST(CulpritSearch, AControlCannotShowThatNoPassMissedSomething) {
  EXPECT_EQ(search(doubtedIndex(), Kind::Stall, {}).Cause.Sure,
            Confidence::Inferred);
}

TEST(CulpritSearch, ADoubtedSourceYieldsToAPassThatCostsTime) {
  for (bool Faster : {true, false})
    EXPECT_EQ(summary(search(doubtedIndex(), Kind::Uncoalesced,
                             {{"without gvn and instcombine", goes(Faster)},
                              {"without gvn", goes(Faster)}})
                          .Cause),
              Faster ? "llvm gvn confirmed changed-and-needed"
                     : "source inferred source-index");
}

TEST(CulpritSearch, ABroadPassIsConfirmedOnlyByOneRun) {
  std::map<std::string, Judgement> Results = {
      {"without gvn and instcombine", goes()}, {"without instcombine", goes()}};
  EXPECT_EQ(summary(search(doubtedIndex(), Kind::Uncoalesced, Results).Cause),
            "llvm instcombine inferred only-pass-that-helps");
  Results["without run 2 of instcombine"] = goes();
  Attribution Cause = search(doubtedIndex(), Kind::Uncoalesced, Results).Cause;
  EXPECT_EQ(summary(Cause), "llvm instcombine confirmed changed-and-needed");
  EXPECT_EQ(Cause.Run, 2U);
}

TEST(CulpritSearch, TwoPassesThatEachHelpNameNoCulprit) {
  TraceResult Trace = doubtedIndex();
  Trace.Authors = {suspectPass("gvn", Confidence::Inferred),
                   suspectPass("licm", Confidence::Inferred)};
  Attribution Cause = search(Trace, Kind::Uncoalesced,
                             {{"without gvn and licm", goes()},
                              {"without gvn", goes()},
                              {"without licm", goes()}})
                          .Cause;
  EXPECT_EQ(summary(Cause), "unknown inferred several-passes-help");
  EXPECT_EQ(Cause.Enablers, (std::vector<std::string>{"gvn", "licm"}));
}

} // namespace
} // namespace gestell
