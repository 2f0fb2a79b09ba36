// Users' text on a terminal.

#include "gestell/Report/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace gestell {

static bool isHarmful(llvm::UTF32 Point) {
  bool Reorders = (Point >= 0x2028 && Point <= 0x202e) ||
                  (Point >= 0x2066 && Point <= 0x2069);
  return Point < 0x20 || (Point >= 0x7f && Point < 0xa0) || Reorders;
}

bool isPlainAscii(StringRef Text) {
  return std::all_of(Text.begin(), Text.end(),
                     [](char C) { return C >= ' ' && C <= '~'; });
}

std::string printable(StringRef Text) {
  if (isPlainAscii(Text))
    return Text.str();
  std::string Result;
  for (const llvm::UTF8 *At = Text.bytes_begin(); At != Text.bytes_end();) {
    const llvm::UTF8 *Start = At;
    llvm::UTF32 Point = 0;
    if (convertUTF8Sequence(&At, Text.bytes_end(), &Point,
                            llvm::strictConversion) != llvm::conversionOK) {
      At = Start + 1;
      Result += "\uFFFD";
    } else if (Point == '\t') {
      Result += "    ";
    } else if (isHarmful(Point)) {
      Result += text("<U+{0:X-4}>", Point);
    } else {
      Result.append(Start, At);
    }
  }
  return Result;
}

std::string printableLines(StringRef Text) {
  SmallVector<StringRef> Lines(llvm::split(Text, '\n'));
  return llvm::join(llvm::map_range(Lines, printable), "\n");
}

} // namespace gestell
