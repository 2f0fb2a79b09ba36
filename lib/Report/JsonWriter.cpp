// The scalars and the layout of a report's JSON.

#include "gestell/Report/JsonWriter.h"
#include "gestell/Report/Report.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"
#include <array>
#include <charconv>
#include <cmath>

namespace gestell {

void JsonWriter::string(StringRef Text) {
  std::string Repaired;
  if (!llvm::json::isUTF8(Text)) {
    Repaired = llvm::json::fixUTF8(Text);
    Text = Repaired;
  }
  OS << '"';
  const char *Plain = Text.begin();
  for (const char *At = Plain, *End = Text.end(); At != End; ++At) {
    auto Byte = static_cast<unsigned char>(*At);
    if (Byte >= ' ' && Byte != '"' && Byte != '\\' && Byte != 0x7f)
      continue;
    OS.write(Plain, At - Plain);
    Plain = At + 1;
    if (Byte == '\n')
      OS << "\\n";
    else if (Byte == '\t')
      OS << "\\t";
    else if (Byte == '"' || Byte == '\\')
      OS << '\\' << *At;
    else
      OS << "\\u" << llvm::format_hex_no_prefix(Byte, 4);
  }
  OS.write(Plain, Text.end() - Plain) << '"';
}

void JsonWriter::number(double Value) {
  if (!std::isfinite(Value))
    return null();
  // The shortest text that reads back as the same value, with no exponent on a
  // count.
  std::array<char, 32> Digits{};
  char *Begin = Digits.data(), *End = Begin + Digits.size();
  bool IsCount = std::abs(Value) < 1e18 && Value == std::trunc(Value);
  auto Written =
      IsCount ? std::to_chars(Begin, End, Value, std::chars_format::fixed)
              : std::to_chars(Begin, End, Value);
  OS.write(Begin, Written.ptr - Begin);
}

void JsonWriter::separate() {
  if (!First)
    OS << (Inline ? ", " : ",");
  if (!Inline)
    (OS << '\n').indent(Depth);
  First = false;
}

void JsonWriter::key(StringRef Name) {
  separate();
  string(Name);
  OS << ": ";
}

void JsonWriter::nest(char Open, char Close, bool OneLine,
                      function_ref<void()> Body) {
  bool WasInline = Inline;
  Inline |= OneLine;
  First = true;
  ++Depth;
  OS << Open;
  Body();
  --Depth;
  if (!Inline && !First)
    (OS << '\n').indent(Depth);
  OS << Close;
  First = false;
  Inline = WasInline;
}

void writeReport(const Report &R, raw_ostream &OS) {
  JsonWriter Json(OS);
  Json.object([&] {
    Json("schema", ReportSchema);
    const_cast<Report &>(R).fields(Json);
  });
  OS << '\n';
}

} // namespace gestell
