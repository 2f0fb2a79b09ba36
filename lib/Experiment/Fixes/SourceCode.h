// Finds things in one file of C++ by its tokens, and makes edits to it. It may
// guess wrong, so each edit is compiled before anyone sees it.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_SOURCECODE_H
#define GESTELL_LIB_EXPERIMENT_FIXES_SOURCECODE_H

#include "gestell/Binary/SourceLexer.h"
#include "gestell/Report/Finding.h"
#include "llvm/ADT/Sequence.h"

namespace gestell::fixes {

/// Tokens, by their indices.
struct Span {
  unsigned Begin = 0;
  unsigned End = 0;

  unsigned size() const { return End > Begin ? End - Begin : 0; }
  auto indices() const { return llvm::seq(Begin, Begin + size()); }
};

/// A declaration of a function.
struct Declaration {
  /// What comes before the name: the qualifiers and the result's type.
  Span Head;
  std::vector<Span> Parameters;
  /// With its braces; empty for a prototype.
  Span Body;
};

class SourceCode {
public:
  /// \p Text must outlive it.
  SourceCode(StringRef Path, StringRef Text);

  /// Empty outside the file. Directives are not among the tokens.
  StringRef operator[](unsigned Index) const {
    return Index < Code.size() ? Code[Index] : StringRef();
  }
  Span all() const { return {0, unsigned(Code.size())}; }
  /// What lies between the bracket at \p Open and its partner.
  Span inside(unsigned Open) const;
  StringRef textOf(Span Part) const;
  SourceLine placeOf(StringRef Token) const;
  unsigned lineOf(unsigned Index) const { return placeOf(Code[Index]).Line; }
  bool isOneLine(Span Part) const { return !textOf(Part).contains('\n'); }
  /// The value of \p Part, if it is one integer literal.
  std::optional<unsigned> number(Span Part) const;

  /// The first of \p Words in \p Part, or NoIndex.
  unsigned find(Span Part, ArrayRef<StringRef> Words) const;
  /// The tokens of \p Part outside all brackets, and the opening brackets.
  SmallVector<unsigned, 16> outermost(Span Part) const;
  /// The parts of \p List between its commas.
  std::vector<Span> split(Span List) const;
  Span onLine(unsigned Line) const;
  /// The token that starts there, or NoIndex.
  unsigned tokenAt(unsigned Line, unsigned Column) const;
  /// Up to the nearest semicolons or braces.
  Span statementAround(unsigned Index) const;
  /// The statement at that place; with no column, all that touch the line.
  std::vector<Span> statementsAt(unsigned Line, unsigned Column) const;
  /// The assignment operator of a statement, or NoIndex.
  unsigned assignmentIn(Span Statement) const;

  std::vector<Declaration> declarations(StringRef Function) const;
  /// The directive between a token and the one before it, or null.
  const Tokens *directiveBefore(unsigned Index) const;
  ArrayRef<Tokens> directives() const { return Directives; }

  /// \p Old is a part of the file's text.
  SourceEdit replace(StringRef Old, const Twine &New) const;
  SourceEdit before(unsigned Index, const Twine &New) const;
  SourceEdit after(unsigned Index, const Twine &New) const;
  bool startsLine(unsigned Index) const;
  /// A line of its own, indented like the token's, which must start its line.
  SourceEdit lineBefore(unsigned Index, const Twine &New) const;
  /// \p Lines, outside all brackets and before the declaration that holds the
  /// token, with its comment. Nothing if that does not start a line.
  std::optional<SourceEdit> declareBefore(unsigned Index,
                                          StringRef Lines) const;

private:
  std::optional<Declaration> declarationAt(unsigned Name) const;
  /// The first token that starts at or after \p Place.
  unsigned firstFrom(const char *Place) const;

  std::string Path;
  StringRef Text;
  Tokens Code;
  std::vector<unsigned> Partner;
  std::vector<Tokens> Directives;
  std::vector<const char *> LineStarts;
};

} // namespace gestell::fixes

#endif
