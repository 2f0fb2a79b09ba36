// Reads JSON one token at a time. llvm::json::parse builds a tree that takes
// several kilobytes for each instruction of a report, and recurses without
// limit.

#ifndef GESTELL_LIB_REPORT_JSONSCANNER_H
#define GESTELL_LIB_REPORT_JSONSCANNER_H

#include "gestell/LLVM.h"

namespace gestell {

/// After the first fault every read gives nothing, so callers need not check
/// each one.
class JsonScanner {
public:
  explicit JsonScanner(StringRef Text)
      : Begin(Text.begin()), At(Text.begin()), End(Text.end()) {}

  /// Steps over \p Token if it comes next.
  bool accept(char Token);
  bool acceptWord(StringRef Word);
  void expect(char Token, StringRef Wanted);
  void expectEnd();

  /// Whether another member follows in an array or object that ends with
  /// \p Close. \p First is true before the first, and is cleared.
  bool more(char Close, bool &First);

  /// The result lasts until the next string is read.
  StringRef string();
  /// A string and the colon after it.
  StringRef key();
  StringRef numeral();
  void skipValue(unsigned Depth = 0);

  void fail(const Twine &Why);
  bool failed() const { return !Fault.empty(); }
  /// Where the fault is, and what.
  const std::string &fault() const { return Fault; }

private:
  void skipSpace();
  void appendEscape();
  unsigned codeUnit();

  const char *Begin;
  const char *At;
  const char *End;
  std::string Unescaped;
  std::string Fault;
};

} // namespace gestell

#endif
