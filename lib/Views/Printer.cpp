// Prints for a terminal: colour, wrapped prose, tables and quoted source.

#include "Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

namespace gestell {

constexpr size_t MaxQuotedBytes = 200;

unsigned displayWidth(StringRef Text) {
  if (isPlainAscii(Text))
    return Text.size();
  std::string Shown = printable(Text);
  int Width = llvm::sys::unicode::columnWidthUTF8(Shown);
  return Width < 0 ? Shown.size() : Width;
}

Printer &Printer::put(StringRef Text, Ink Color) {
  static constexpr StringRef Codes[] = {"",     "1",  "2",   "1;31",
                                        "1;35", "32", "1;36"};
  StringRef Visible = Text.rtrim(' ');
  if (!Visible.empty()) {
    if (std::exchange(GapWanted, false))
      OS << '\n';
    Started = true;
    OS.indent(std::exchange(Pending, 0));
    if (Options.Color && Color != Ink::Plain)
      OS << "\x1b[" << Codes[static_cast<size_t>(Color)] << 'm'
         << printable(Visible) << "\x1b[0m";
    else
      OS << printable(Visible);
  }
  Pending += Text.size() - Visible.size();
  Column += displayWidth(Text);
  return *this;
}

Printer &Printer::padTo(unsigned Wanted) {
  if (Column < Wanted) {
    Pending += Wanted - Column;
    Column = Wanted;
  }
  return *this;
}

void Printer::endLine() {
  OS << '\n';
  Column = Pending = 0;
}

Printer &Printer::prose(StringRef Text, unsigned Indent, Ink Color) {
  for (bool First = true; !Text.empty(); First = false) {
    if (!First)
      endLine();
    padTo(First ? 0 : Indent);
    StringRef Line = Text.split('\n').first;
    if (Options.Width > Indent && Column + displayWidth(Line) > Options.Width) {
      size_t Break =
          Line.rfind(' ', Options.Width - std::min(Column, Options.Width) + 1);
      if (Break == StringRef::npos && Column <= Indent)
        Break = Line.find(' ');
      else if (Break == StringRef::npos) {
        // Not even one word fits in what is left of this line.
        continue;
      }
      Line = Line.take_front(Break);
    }
    put(Line, Color);
    Text = Text.substr(Line.size() + 1);
  }
  return *this;
}

Printer &Printer::label(StringRef Label) {
  return padTo(2).put(Label, Ink::Bold).put(" ").padTo(RowIndent);
}

void Printer::row(StringRef Label, StringRef Text, Ink Color) {
  if (!Text.empty())
    label(Label).prose(Text, RowIndent, Color).endLine();
}

void Printer::verbatim(StringRef Text, Ink Color) {
  for (StringRef Line : llvm::split(Text.rtrim(), '\n'))
    if (!Line.empty())
      padTo(RowIndent).put(Line, Color).endLine();
}

void Printer::table(ArrayRef<TableRow> Rows, unsigned Indent) {
  std::vector<unsigned> Widths;
  for (const TableRow &Row : Rows) {
    Widths.resize(std::max(Widths.size(), Row.size()));
    for (auto [Width, Cell] : llvm::zip(Widths, Row))
      Width = std::max(Width, displayWidth(Cell));
  }
  for (const TableRow &Row : Rows) {
    unsigned At = Indent;
    for (auto [Width, Cell] : llvm::zip(Widths, Row)) {
      padTo(At).put(Cell, &Row == Rows.begin() ? Ink::Bold : Ink::Plain);
      At += Width + 2;
    }
    endLine();
  }
}

/// The start of the character that holds the byte at \p At.
static size_t characterStart(StringRef Text, size_t At) {
  At = std::min(At, Text.size());
  while (At > 0 && At < Text.size() && (Text[At] & 0xc0) == 0x80)
    --At;
  return At;
}

void Printer::quote(unsigned Number, StringRef Text, unsigned Focus, bool Caret,
                    StringRef Bar, Ink Color) {
  size_t At = characterStart(Text, Focus ? Focus - 1 : 0);
  size_t From = Text.size() > MaxQuotedBytes && At > MaxQuotedBytes / 2
                    ? characterStart(Text, At - MaxQuotedBytes / 2)
                    : 0;
  size_t To = characterStart(Text, From + MaxQuotedBytes);
  std::string Margin = text("{0,5} ", Number);
  put(Margin, Ink::Faint).put(Bar, Color == Ink::Plain ? Ink::Faint : Color);
  put(From ? " …" : " ");
  unsigned CaretColumn = Column + displayWidth(Text.slice(From, At));
  put(Text.slice(From, To), Color).put(To < Text.size() ? "…" : "").endLine();
  if (!Caret || !Focus || Focus > Text.size())
    return;
  padTo(Margin.size()).put("|", Ink::Faint);
  padTo(CaretColumn).put("^", Ink::Good).endLine();
}

} // namespace gestell
