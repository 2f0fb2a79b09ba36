// Reads JSON into any struct that lists its `fields`.

#ifndef GESTELL_LIB_REPORT_VALUEREADER_H
#define GESTELL_LIB_REPORT_VALUEREADER_H

#include "JsonScanner.h"
#include "gestell/Report/Kernel.h"
#include "llvm/Support/JSON.h"
#include <charconv>

namespace gestell {

class ValueReader {
public:
  explicit ValueReader(JsonScanner &In) : In(In) {}

  /// Told of each kernel as soon as it is read. May be null.
  function_ref<void(KernelReport &)> AfterKernel;

  /// Null leaves any value at its default.
  template <typename T> void read(T &Value) {
    if (!In.acceptWord("null"))
      readPresent(Value);
  }

private:
  /// Takes each field whose name is the next key. Keys in the writer's order
  /// take one pass over the list.
  struct FieldMatcher {
    ValueReader &Reader;
    StringRef Key;
    bool First = true;
    bool Open = true;
    bool Matched = false;

    void advance() {
      Open = Reader.In.more('}', First);
      if (Open)
        Key = Reader.In.key();
    }

    template <typename T> void operator()(StringRef Name, T &Value) {
      if (!Open || Name != Key)
        return;
      Reader.Field = Name;
      Reader.read(Value);
      Matched = true;
      advance();
    }

    template <typename T> void orNull(StringRef Name, T &Value) {
      (*this)(Name, Value);
    }
  };

  void wrongType(StringRef Wanted) {
    In.fail("\"" + Field + "\" must be " + Wanted);
  }

  template <typename T> void readPresent(T &Value) {
    if constexpr (std::is_enum_v<T>)
      readEnum(Value);
    else if constexpr (std::is_arithmetic_v<T>)
      readNumber(Value);
    else
      readRecord(Value);
  }

  void readPresent(bool &Value) {
    Value = In.acceptWord("true");
    if (!Value && !In.acceptWord("false"))
      wrongType("true or false");
  }

  void readPresent(std::string &Value) { Value = In.string().str(); }

  template <typename T> void readPresent(std::optional<T> &Value) {
    readPresent(Value.emplace());
  }

  template <typename T> void readPresent(std::vector<T> &Values) {
    if (!In.accept('['))
      return wrongType("an array");
    Values.clear();
    for (bool First = true; In.more(']', First);) {
      read(Values.emplace_back());
      if constexpr (std::is_same_v<T, KernelReport>)
        if (AfterKernel && !In.failed())
          AfterKernel(Values.back());
    }
    Values.shrink_to_fit();
  }

  template <typename T> void readPresent(std::map<std::string, T> &Values) {
    if (!In.accept('{'))
      return wrongType("an object");
    for (bool First = true; In.more('}', First);) {
      std::string Name = In.key().str();
      // As the writer would, so that the names keep their order.
      if (!llvm::json::isUTF8(Name))
        Name = llvm::json::fixUTF8(Name);
      if (!In.acceptWord("null"))
        readPresent(Values[Name]);
    }
  }

  template <typename T> void readEnum(T &Value) {
    StringRef Name = In.string();
    if (std::optional<T> Known = fromSpelling<T>(Name))
      Value = *Known;
    else
      In.fail("\"" + Field + "\" has a value that this Gestell does not know");
  }

  template <typename T> void readNumber(T &Value) {
    StringRef Digits = In.numeral();
    auto [Stop, Problem] = std::from_chars(Digits.begin(), Digits.end(), Value);
    if (Problem != std::errc() || Stop != Digits.end())
      wrongType(std::is_integral_v<T> ? "a whole number within its range"
                                      : "a number");
  }

  template <typename T> void readRecord(T &Value) {
    if (!In.accept('{'))
      return wrongType("an object");
    FieldMatcher Match{*this};
    for (Match.advance(); Match.Open;) {
      Match.Matched = false;
      Value.fields(Match);
      if (Match.Matched)
        continue;
      // Later releases may add fields without a new schema.
      In.skipValue();
      Match.advance();
    }
  }

  JsonScanner &In;
  StringRef Field;
};

} // namespace gestell

#endif
