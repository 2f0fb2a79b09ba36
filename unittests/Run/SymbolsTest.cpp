// Matching the symbols of two compilers.

#include "Symbols.h"
#include "gtest/gtest.h"
#include <cstring>
#include <elf.h>

namespace gestell::run {
namespace {

TEST(RunSymbols, AStaticSymbolHasOneSourceName) {
  EXPECT_EQ(sourceName("_ZL5scalePf"), "scale(float*)");
  EXPECT_EQ(sourceName("_Z5scalePf"), "scale(float*)");
  EXPECT_EQ(sourceName("_ZN20_INTERNAL_1a2b3c4d_k5tableE"), "table");
  EXPECT_EQ(sourceName("_ZN12_GLOBAL__N_15scaleEPf"),
            sourceName("_ZN21_GLOBAL__N__1a2b3c4d_5scaleEPf"));
  EXPECT_EQ(sourceName("f"), "f");
}

TEST(RunSymbols, RefusesAFileThatIsCutShort) {
  Elf64_Ehdr Header{};
  std::memcpy(Header.e_ident, ELFMAG, SELFMAG);
  Header.e_shoff = sizeof(Header);
  Header.e_shnum = 2;
  std::string File(reinterpret_cast<const char *>(&Header), sizeof(Header));
  File.append(2 * sizeof(Elf64_Shdr), '\0');
  EXPECT_TRUE(readSymbols(File));
  for (size_t Size = 0; Size != File.size(); ++Size)
    EXPECT_FALSE(readSymbols(std::string_view(File).substr(0, Size)));
}

} // namespace
} // namespace gestell::run
