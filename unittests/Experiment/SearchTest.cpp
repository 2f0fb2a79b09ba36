// The pure parts of a search: which change is named, how two compiles' loops
// differ, the rewrites of PTX, and the table of passes.

#include "gestell/Report/Kernel.h"
#include "lib/Correlate/PtxRewrites.h"
#include "lib/Experiment/Search/Choice.h"
#include "lib/Experiment/Search/Unrolling.h"
#include "gtest/gtest.h"
#include <random>

namespace gestell::search {
namespace {

TEST(SearchChoice, AWarningMustPromiseMoreThanItIsWorth) {
  EXPECT_EQ(severityOf(1.02), std::nullopt);
  EXPECT_EQ(severityOf(1.09), Severity::Note);
  EXPECT_EQ(severityOf(1.13), Severity::Warning);
  EXPECT_EQ(severityOf(1.5, /*InDoubt=*/true), Severity::Note);
}

TEST(SearchChoice, PrefersANarrowChangeOnlyIfItHasTheGain) {
  EXPECT_EQ(chooseNarrowest({{1.8, 5}, {1.7, 1}}), 1U);
  EXPECT_EQ(chooseNarrowest({{1.8, 5}, {1.2, 1}}), 0U);
  EXPECT_EQ(chooseNarrowest({{4.5, 1}, {5, 1}}), 1U);
  EXPECT_EQ(chooseNarrowest({{1, 1}, {0.5, 1}}), NoIndex);
  EXPECT_EQ(chooseNarrowest({}), NoIndex);
}

TEST(SearchChoice, DoesNotDependOnTheOrderOfTheVariants) {
  std::seed_seq Seed{12};
  std::mt19937 Random(Seed);
  std::uniform_real_distribution<double> Speedups(0.5, 3);
  for (int Round = 0; Round != 200; ++Round) {
    std::vector<Contender> All = {{1.01, 1}};
    for (int Count = 0; Count != 8; ++Count)
      All.push_back({Speedups(Random), unsigned(1 + Random() % 5)});
    double Chosen = All[chooseNarrowest(All)].Speedup;
    std::shuffle(All.begin(), All.end(), Random);
    EXPECT_EQ(All[chooseNarrowest(All)].Speedup, Chosen);
  }
}

/// Says that the loop at each line of k.cu got so many copies; 0 for in full.
Unrolling unrolled(ArrayRef<std::pair<unsigned, int>> Loops) {
  Ledger Log;
  for (auto [Line, Copies] : Loops) {
    Decision D;
    D.Why = Copies ? Reason::LoopUnrolledInPart : Reason::LoopUnrolledInFull;
    D.Value = Copies;
    D.Where = Log.Places.size();
    Log.Places.push_back({Log.intern("k.cu"), 0, Line, 3});
    Log.Decisions.push_back(D);
  }
  Log.sortForQueries();
  return Unrolling(&Log);
}

TEST(SearchUnrolling, NamesEachLoopThatDiffers) {
  Variant All;
  for (const Override &C : unrolled({{4, 4}, {9, 2}, {12, 4}})
                               .changesTo(unrolled({{4, 8}, {7, 0}, {12, 4}})))
    All.add(C);
  EXPECT_EQ(render(All.describe()),
            "with the loop at line 4 unrolled by 8, with the loop at line 9 "
            "kept rolled, with the loop at line 7 unrolled in full");
}

TEST(SearchPtx, RelaxesOnlyWhatLlvmFenced) {
  EXPECT_EQ(withRelaxedAtomics("\tfence.sc.sys;\n"
                               "\tatom.acquire.sys.global.cas.b32 %r1;\n"),
            "\n\tatom.global.cas.b32 %r1;\n");
  for (StringRef Kept :
       {"fence.sc.sys;\nst.global.b32 [%rd1], 1;\natom.acquire.sys.cas.b32;",
        "// begin inline asm\nfence.sc.sys;\natom.acquire.sys.cas.b32;\n",
        "atom.acquire.sys.cas.b32;"})
    EXPECT_EQ(withRelaxedAtomics(Kept), Kept);
}

TEST(SearchPtx, DropsNoUnrollAndKeepsTheLines) {
  EXPECT_EQ(withoutNoUnroll("$L:\n\t.pragma \"nounroll\";\n\tret;\n"),
            "$L:\n\n\tret;\n");
}

/// A kernel of 10 µs that takes \p Without when licm is left out.
KernelReport searched(StringRef Name, double Without) {
  KernelReport K{Name.str(), Name.str()};
  K.Estimate = EstimateReport{10};
  K.Search = SearchReport{2, 0, {"gvn"}};
  VariantReport &V = K.Variants.emplace_back();
  V.Estimated = Without;
  V.SkippedPasses = {"licm"};
  return K;
}

TEST(SearchPasses, SumsUpOverKernels) {
  KernelReport Idle{"idle", "idle"};
  Idle.Estimate = EstimateReport{10};
  Idle.Search = SearchReport{1, 0, {"licm"}};
  std::vector<PassReport> Table =
      tabulatePasses({searched("helped", 80), searched("hurt", 5), Idle, {}});
  ASSERT_EQ(Table.size(), 1U);
  const PassReport &Row = Table.front();
  EXPECT_EQ(std::tuple(Row.Pass, Row.Kernels, Row.Changed, Row.Faster,
                       Row.Slower, Row.WorstKernel),
            std::tuple("licm", 3U, 2U, 1U, 1U, "hurt"));
  EXPECT_EQ(std::tuple(Row.Speedup, Row.Best, Row.Worst),
            std::tuple(2.0, 8.0, 0.5));
}

} // namespace
} // namespace gestell::search
