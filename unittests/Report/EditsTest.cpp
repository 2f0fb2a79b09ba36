// Edits of a file's bytes.

#include "gestell/Report/Edits.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace gestell;

namespace {

SourceEdit editAt(unsigned Line, unsigned Column, unsigned Length,
                  std::string Text) {
  return {{"k.cu", Line, Column}, Length, std::move(Text)};
}

std::string applied(StringRef Bytes, ArrayRef<SourceEdit> Edits) {
  return llvm::expectedToOptional(applyEdits(Bytes, Edits)).value_or("failed");
}

TEST(Edits, PutWholeLinesFirstAndReplacementsLast) {
  EXPECT_EQ(applied("a;\nb;\n", {editAt(2, 1, 1, "c"), editAt(2, 1, 0, "-"),
                                 editAt(2, 1, 0, "#pragma\n")}),
            "a;\n#pragma\n-c;\n");
}

TEST(Edits, FailWhereTheyDoNotFit) {
  EXPECT_EQ(applied("ab\n", editAt(3, 1, 0, "x")), "failed");
  EXPECT_EQ(applied("ab\ncd\n", editAt(1, 2, 3, "x")), "failed");
  EXPECT_EQ(applied("abc\n", {editAt(1, 1, 2, "x"), editAt(1, 2, 1, "y")}),
            "failed");
}

TEST(Edits, MergeUnlessTheyClash) {
  std::vector<SourceEdit> All = {editAt(4, 1, 0, "#pragma unroll 4\n"),
                                 editAt(5, 3, 4, "x")};
  EXPECT_FALSE(mergeEdits(All, editAt(4, 1, 0, "#pragma unroll 8\n")));
  EXPECT_FALSE(mergeEdits(All, {editAt(9, 1, 1, "y"), editAt(5, 5, 0, "(")}));
  EXPECT_EQ(All.size(), 2U);
  EXPECT_TRUE(mergeEdits(All, {editAt(5, 3, 4, "x"), editAt(5, 7, 0, ")")}));
  EXPECT_TRUE(mergeEdits(All, editAt(4, 1, 0, "void helper();\n\n")));
  EXPECT_EQ(All.size(), 4U);
}

/// To edit a file and then save it in another way is to do the two in reverse.
TEST(Edits, DoNotDependOnHowTheFileWasSaved) {
  auto AsOnWindows = [](StringRef Text) {
    return "\xef\xbb\xbf" + llvm::join(llvm::split(Text, '\n'), "\r\n");
  };
  std::mt19937 Random(7);
  for (unsigned Trial = 0; Trial != 200; ++Trial) {
    std::string Text;
    std::vector<SourceEdit> Edits;
    for (unsigned Line = 1, Lines = 2 + Random() % 5; Line <= Lines; ++Line) {
      unsigned Length = 1 + Random() % 6, Start = Random() % Length;
      Text += std::string(Length, '\xe9');
      Text += Line < Lines || Random() % 2 ? "\n" : "";
      if (Random() % 2)
        Edits.push_back(editAt(Line, Start + 1, Random() % (Length - Start + 1),
                               Random() % 2 ? "new" : "a\nb\n"));
    }
    std::shuffle(Edits.begin(), Edits.end(), Random);
    ASSERT_NE(applied(Text, Edits), "failed");
    EXPECT_EQ(applied(AsOnWindows(Text), Edits),
              AsOnWindows(applied(Text, Edits)));
  }
}

} // namespace
