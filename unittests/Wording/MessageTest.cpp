// Messages and variants, put into words.

#include "gestell/Correlate/Variant.h"
#include "gestell/Wording/Advice.h"
#include "gestell/Wording/Edits.h"
#include "gestell/Wording/Reasons.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

TEST(Message, StylesItsArguments) {
  std::vector<SourceLine> Lines = {{"k.cu", 7}, {"k.cu", 4}, {}};
  EXPECT_EQ(render(reason::Hoisted(3, Lines, SourceLine{"k.cu", 2}),
                   {Language::Cuda, "licm"}),
            "licm moved 3 values (lines 4, 7) out of the loop at line 2, and "
            "they stay live across it");
  EXPECT_EQ(render(reason::Hoisted(1, std::vector<SourceLine>(), SourceLine()),
                   {Language::Cuda, "licm"}),
            "licm moved 1 value out of a loop, and they stay live across it");
}

TEST(Message, SpeaksTheUsersLanguage) {
  EXPECT_EQ(render(advice::StateAlignment(16), {Language::Mlir}),
            "give the operation {alignment = 16}");
  EXPECT_EQ(render(advice::StateAlignment(16), {Language::IR}),
            "give the access align 16");
}

TEST(Message, KeepsAUsersBracesAsText) {
  EXPECT_EQ(render(edit::RestrictOne("{0}{pass}")),
            "__restrict__ on {0}{pass}");
}

TEST(Message, GivesEachCaveatOfItsPartsOnce) {
  Message Both = edit::All(
      std::vector{edit::PaddingOnTrust(1, "a"), edit::PaddingOnTrust(1, "b")});
  EXPECT_EQ(renderCaveat(Both),
            "no index may run past the end of a row into the next");
}

TEST(Variant, IsASetOfChanges) {
  Variant One = Override{&change::SkipPass, "licm"},
          Two = Override{&change::SkipPass, "loop-reduce"};
  Variant Both = One, Reversed = Two;
  EXPECT_TRUE(Both.add(Two));
  EXPECT_FALSE(Both.add(One));
  Reversed.add(One);
  EXPECT_EQ(Both.key(), Reversed.key());
  EXPECT_EQ(render(Both.describe()), "without licm and loop-reduce");
  EXPECT_EQ(Both.stockFlags(0),
            (std::vector<std::string>{"-disable-lsr", "-opt-disable=licm"}));
  Both.add(Override{&change::SkipMlirPass, "cse"});
  EXPECT_EQ(Both.stockFlags(0), std::nullopt);
}

} // namespace
} // namespace gestell
