// Prints for a terminal: colour, wrapped prose, tables and quoted source. All
// text from a report passes through here, so none can steer the terminal.

#ifndef GESTELL_LIB_VIEWS_PRINTER_H
#define GESTELL_LIB_VIEWS_PRINTER_H

#include "gestell/Report/Printable.h"
#include "gestell/Views/Views.h"

namespace gestell {

enum class Ink : uint8_t { Plain, Bold, Faint, Bad, Warning, Good, Note };

/// The columns that printable(\p Text) fills.
unsigned displayWidth(StringRef Text);

using TableRow = std::vector<std::string>;

class Printer {
public:
  Printer(raw_ostream &OS, const ViewOptions &Options)
      : OS(OS), Options(Options) {}

  const ViewOptions &options() const { return Options; }

  Printer &put(StringRef Text, Ink Color = Ink::Plain);
  Printer &padTo(unsigned Wanted);
  void endLine();
  /// Leaves one empty line before whatever comes next, if anything does.
  void gap() { GapWanted = Started; }

  /// Continues the line with \p Text, wrapping to the column \p Indent.
  Printer &prose(StringRef Text, unsigned Indent, Ink Color = Ink::Plain);

  /// Starts a line with \p Label, up to the column where its text goes.
  Printer &label(StringRef Label);
  /// A label and its prose, if there is any.
  void row(StringRef Label, StringRef Text, Ink Color = Ink::Plain);
  /// Lines under a label that must not be wrapped, such as a command.
  void verbatim(StringRef Text, Ink Color = Ink::Plain);
  /// Aligned columns; the first row is the heading.
  void table(ArrayRef<TableRow> Rows, unsigned Indent);
  /// "   41 | text". A long line is cut down to the part around \p Focus,
  /// which gets a caret if \p Caret is set.
  void quote(unsigned Number, StringRef Text, unsigned Focus = 0,
             bool Caret = false, StringRef Bar = "|", Ink Color = Ink::Plain);

  static constexpr unsigned RowIndent = 10;

private:
  raw_ostream &OS;
  const ViewOptions &Options;
  unsigned Column = 0;
  /// Spaces are held back so that no line ends with them.
  unsigned Pending = 0;
  bool Started = false;
  bool GapWanted = false;
};

} // namespace gestell

#endif
