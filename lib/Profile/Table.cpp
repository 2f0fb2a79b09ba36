// Splits a CSV export into rows, and reads numbers as the user's locale wrote
// them.

#include "Table.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>
#include <csv.h>

namespace gestell::profile {

unsigned columnOf(const Row &Header, StringRef Name) {
  auto Found = llvm::find(Header, Name);
  return Found == Header.end() ? NoIndex : Found - Header.begin();
}

/// A spreadsheet saves with whichever its locale has.
static constexpr llvm::StringLiteral Separators = ",;\t";

static bool isHeading(StringRef Line) {
  size_t End = Line.find_first_of(Separators);
  StringRef First = Line.take_front(End).trim('"');
  return End != StringRef::npos &&
         llvm::is_contained<StringRef>(
             {"ID", "Kernel Name", "Address", "File Path", "File Name"}, First);
}

/// The table alone. A program's output may hold a lone quote, so it must not
/// reach the CSV parser.
static Expected<std::string> withoutLog(StringRef Csv) {
  std::string Table;
  StringRef Complaint;
  Csv.consume_front("\xEF\xBB\xBF");
  for (StringRef Line : llvm::split(Csv, '\n')) {
    if (Line.starts_with("==")) {
      if (Complaint.empty() && !Line.starts_with("==PROF=="))
        Complaint = Line.trim();
    } else if (!Table.empty() || isHeading(Line)) {
      Table.append(Line.begin(), Line.end()).push_back('\n');
    }
  }
  if (!Table.empty())
    return Table;
  if (!Complaint.empty())
    return failure("it holds no table; the profiler said: {0}", Complaint);
  return failure("it is not a Nsight Compute export; make one with `ncu "
                 "--import FILE.ncu-rep --csv --page source` or `--page raw`");
}

Expected<std::vector<Row>> readRows(StringRef Csv) {
  Expected<std::string> Table = withoutLog(Csv);
  if (!Table)
    return Table.takeError();

  auto OnField = [](void *Bytes, size_t Size, void *Rows) {
    static_cast<std::vector<Row> *>(Rows)->back().push_back(
        StringRef(static_cast<const char *>(Bytes), Size).str());
  };
  auto OnRow = [](int, void *Rows) {
    static_cast<std::vector<Row> *>(Rows)->emplace_back();
  };
  std::vector<Row> Rows(1);
  csv_parser Parser;
  csv_init(&Parser, CSV_STRICT_FINI | CSV_STRICT);
  csv_set_delim(&Parser, (*Table)[StringRef(*Table).find_first_of(Separators)]);
  bool Whole = csv_parse(&Parser, Table->data(), Table->size(), OnField, OnRow,
                         &Rows) == Table->size() &&
               csv_fini(&Parser, OnField, OnRow, &Rows) == 0;
  csv_free(&Parser);
  if (!Whole)
    return failure("row {0} has an unbalanced quote; the file may be cut "
                   "short, so export it again",
                   Rows.size());
  Rows.pop_back();
  return Rows;
}

/// Locales group digits with an apostrophe or with one of several spaces.
static bool isGrouping(char C) {
  return C == ' ' || C == '\'' || !llvm::isASCII(C);
}

/// Without the breakdown that follows some values: "1,024 (12%)".
static StringRef valuePart(StringRef Field) {
  return Field.split('(').first.trim();
}

std::optional<uint64_t> parseCount(StringRef Field) {
  Field = valuePart(Field);
  if (Field.empty() || Field == "-" || Field.equals_insensitive("n/a"))
    return 0;
  // With --print-fp a count has a fraction, which no group of three can be.
  if (size_t Point = Field.find_last_of(".,");
      Point != StringRef::npos && Field.size() - Point != 4 &&
      llvm::all_of(Field.substr(Point + 1), llvm::isDigit))
    Field = Field.take_front(Point);
  std::string Digits;
  for (char C : Field)
    if (C != ',' && C != '.' && !isGrouping(C))
      Digits += C;
  // The bound leaves room to add counts up.
  uint64_t Count = 0;
  if (StringRef(Digits).getAsInteger(10, Count) || Count >> 53)
    return std::nullopt;
  return Count;
}

bool usesDecimalComma(ArrayRef<Row> Rows) {
  for (const Row &R : Rows)
    for (StringRef Field : R) {
      auto [Whole, Fraction] = Field.rsplit(',');
      if (!Whole.empty() && !Fraction.empty() && Fraction.size() != 3 &&
          llvm::all_of(Whole, llvm::isDigit) &&
          llvm::all_of(Fraction, llvm::isDigit))
        return true;
    }
  return false;
}

std::optional<double> parseNumber(StringRef Field, bool DecimalComma) {
  std::string Plain;
  for (char C : valuePart(Field))
    if (C == (DecimalComma ? ',' : '.'))
      Plain += '.';
    else if (C != ',' && C != '.' && !isGrouping(C))
      Plain += C;
  double Value = 0;
  if (Plain.empty() || !llvm::isDigit(Plain.front()) ||
      StringRef(Plain).getAsDouble(Value) || !std::isfinite(Value))
    return std::nullopt;
  return Value;
}

} // namespace gestell::profile
