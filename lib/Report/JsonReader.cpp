// Reads a report's JSON into its structs, by their lists of fields.

#include "JsonScanner.h"
#include "Validate.h"
#include "gestell/Config.h"
#include "gestell/Report/Report.h"
#include "llvm/Support/JSON.h"
#include <charconv>

namespace gestell {
namespace {

class ValueReader {
public:
  explicit ValueReader(JsonScanner &In) : In(In) {}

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
    for (bool First = true; In.more(']', First);)
      read(Values.emplace_back());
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

} // namespace

/// Finds the schema first, since the rest of a newer report may be anything.
static Error checkSchema(StringRef Json) {
  JsonScanner In(Json);
  In.expect('{', "a JSON object");
  for (bool First = true; In.more('}', First);) {
    if (In.key() != "schema") {
      In.skipValue();
      continue;
    }
    uint64_t Schema = 0;
    if (In.numeral().getAsInteger(10, Schema) || Schema == 0)
      return failure("not a Gestell report: its \"schema\" is not a version "
                     "number; save one with gestell-lower --format=json");
    if (Schema > ReportSchema)
      return failure("the report has schema {0}, and Gestell {1} reads up to "
                     "schema {2}; open it with a newer Gestell",
                     Schema, GESTELL_VERSION, ReportSchema);
    return Error::success();
  }
  return failure("not a Gestell report: {0}; save one with gestell-lower "
                 "--format=json",
                 In.failed() ? In.fault() : "it has no \"schema\"");
}

Expected<Report> readReport(StringRef Json) {
  Json.consume_front("\xEF\xBB\xBF");
  if (Error Refused = checkSchema(Json))
    return Refused;

  JsonScanner In(Json);
  Report R;
  ValueReader(In).read(R);
  In.expectEnd();
  std::optional<std::string> Fault = In.failed() ? In.fault() : findFault(R);
  if (Fault)
    return failure("the report is damaged: {0}; save it again with "
                   "gestell-lower --format=json",
                   *Fault);
  return R;
}

} // namespace gestell
