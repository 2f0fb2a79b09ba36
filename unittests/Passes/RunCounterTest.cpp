// The numbers of a pass's runs.

#include "lib/Passes/RunCounter.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

TEST(RunCounter, CountsEachFunctionApart) {
  RunCounter Runs;
  EXPECT_EQ(Runs.count(1, 10, nullptr), 1U);
  EXPECT_EQ(Runs.count(1, 11, nullptr), 1U);
  EXPECT_EQ(Runs.next(1, 10, nullptr), 2U);
}

TEST(RunCounter, GivesALoopPassOneNumberForAllLoops) {
  RunCounter Runs;
  int Loops[2] = {};
  for (const int &Loop : Loops) {
    EXPECT_EQ(Runs.next(1, 10, &Loop), 1U);
    EXPECT_EQ(Runs.count(1, 10, &Loop), 1U);
    EXPECT_EQ(Runs.count(1, 10, &Loop), 2U);
  }
  Runs.leaveLoops(10);
  EXPECT_EQ(Runs.count(1, 10, Loops), 3U);
}

} // namespace
} // namespace gestell
