// The tokens of JSON (RFC 8259).

#include "JsonScanner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include <array>

namespace gestell {

/// Far more than any report has, and far less than would fill the stack.
constexpr unsigned MaxNesting = 64;

void JsonScanner::fail(const Twine &Why) {
  if (failed())
    return;
  size_t Line = StringRef(Begin, At - Begin).count('\n') + 1;
  Fault = At == End ? text("it is cut short at line {0}", Line)
                    : text("line {0}: {1}", Line, Why.str());
  At = End;
}

void JsonScanner::skipSpace() {
  while (At != End && (*At == ' ' || *At == '\n' || *At == '\t' || *At == '\r'))
    ++At;
}

bool JsonScanner::accept(char Token) {
  skipSpace();
  if (At == End || *At != Token)
    return false;
  ++At;
  return true;
}

bool JsonScanner::acceptWord(StringRef Word) {
  skipSpace();
  if (!StringRef(At, End - At).starts_with(Word))
    return false;
  At += Word.size();
  return true;
}

void JsonScanner::expect(char Token, StringRef Wanted) {
  if (!accept(Token))
    fail("expected " + Wanted);
}

void JsonScanner::expectEnd() {
  skipSpace();
  if (At != End)
    fail("text follows the end of the report");
}

bool JsonScanner::more(char Close, bool &First) {
  if (accept(Close))
    return false;
  if (!std::exchange(First, false))
    expect(',', Close == '}' ? "',' or '}'" : "',' or ']'");
  return !failed();
}

unsigned JsonScanner::codeUnit() {
  unsigned Unit = 0;
  if (End - At < 4 || StringRef(At, 4).getAsInteger(16, Unit))
    fail("expected four hexadecimal digits after \\u");
  else
    At += 4;
  return Unit;
}

void JsonScanner::appendEscape() {
  constexpr StringRef Letters = "\"\\/bfnrt", Meanings = "\"\\/\b\f\n\r\t";
  if (At == End)
    return;
  char Letter = *At++;
  if (size_t Index = Letters.find(Letter); Index != StringRef::npos) {
    Unescaped += Meanings[Index];
    return;
  }
  if (Letter != 'u')
    return fail("unknown escape in a string");

  unsigned Point = codeUnit();
  if (Point >> 10 == 0xD800 >> 10 &&
      StringRef(At, End - At).starts_with_insensitive("\\ud")) {
    At += 2;
    unsigned Low = codeUnit();
    if (Low >> 10 == 0xDC00 >> 10)
      Point = 0x10000 + ((Point & 0x3ff) << 10) + (Low & 0x3ff);
  }
  if (Point >= 0xD800 && Point < 0xE000)
    Point = 0xFFFD; // Half a surrogate pair is no character.
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> Bytes{};
  char *Next = Bytes.data();
  llvm::ConvertCodePointToUTF8(Point, Next);
  Unescaped.append(Bytes.data(), Next);
}

StringRef JsonScanner::string() {
  expect('"', "a string");
  bool Escaped = false;
  while (At != End) {
    const char *Plain = At;
    while (At != End && *At != '"' && *At != '\\')
      ++At;
    if (At == End)
      break;
    StringRef Run(Plain, At - Plain);
    bool Closed = *At++ == '"';
    if (Closed && !Escaped)
      return Run;
    if (!std::exchange(Escaped, true))
      Unescaped.clear();
    Unescaped += Run;
    if (Closed)
      return Unescaped;
    appendEscape();
  }
  fail("a string does not end");
  return {};
}

StringRef JsonScanner::key() {
  StringRef Name = string();
  expect(':', "':'");
  return Name;
}

StringRef JsonScanner::numeral() {
  skipSpace();
  const char *Start = At;
  while (At != End && (llvm::isDigit(*At) || *At == '-' || *At == '+' ||
                       *At == '.' || *At == 'e' || *At == 'E'))
    ++At;
  return {Start, static_cast<size_t>(At - Start)};
}

void JsonScanner::skipValue(unsigned Depth) {
  if (Depth > MaxNesting)
    return fail("values are nested too deeply");
  bool First = true;
  if (accept('{')) {
    while (more('}', First)) {
      key();
      skipValue(Depth + 1);
    }
  } else if (accept('[')) {
    while (more(']', First))
      skipValue(Depth + 1);
  } else if (At != End && *At == '"') {
    string();
  } else if (!acceptWord("null") && !acceptWord("true") &&
             !acceptWord("false") && numeral().empty()) {
    fail("expected a value");
  }
}

} // namespace gestell
