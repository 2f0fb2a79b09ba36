// The user's own files: where things lie in them, and what the preprocessor
// did there.

#ifndef GESTELL_TOOLS_GESTELLCLANGPLUGIN_USERTEXT_H
#define GESTELL_TOOLS_GESTELLCLANGPLUGIN_USERTEXT_H

#include "gestell/Source/Syntax.h"
#include "clang/Lex/Preprocessor.h"

namespace gestell::syntax {

class UserText : public clang::PPCallbacks {
public:
  UserText(const clang::Preprocessor &Reader, TranslationUnit &Unit)
      : Sources(Reader.getSourceManager()), Language(Reader.getLangOpts()),
        Unit(Unit) {}

  const clang::SourceManager &Sources;
  const clang::LangOptions &Language;
  /// The branches of each #if that were not taken.
  std::vector<clang::SourceRange> Skipped;
  /// From each #if to its #endif, inner ones first.
  std::vector<clang::SourceRange> Conditionals;
  /// Where __CUDA_ARCH__ is read.
  std::vector<clang::SourceLocation> ArchTests;
  /// The argument of each __maxnreg__, which clang itself ignores.
  std::vector<clang::SourceRange> RegisterCaps;

  bool isUsers(clang::SourceLocation Place) const;
  /// What \p Tokens cover, with the whole of any macro that they come from.
  Range extentOf(clang::SourceRange Tokens);
  /// The text that a replacement of \p Tokens would take the place of.
  Range textOf(clang::SourceRange Tokens);
  /// The text before \p Place, if all that is inserted there comes before it.
  Range startOf(clang::SourceLocation Place);
  Range rangeOf(clang::CharSourceRange Characters);
  StringRef spell(clang::SourceRange Tokens) const;

  void SourceRangeSkipped(clang::SourceRange Text,
                          clang::SourceLocation) override;
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &,
                    clang::SourceRange, const clang::MacroArgs *) override;
  void Defined(const clang::Token &Name, const clang::MacroDefinition &,
               clang::SourceRange) override {
    noteTest(Name);
  }
  void Endif(clang::SourceLocation End, clang::SourceLocation If) override {
    if (isUsers(If))
      Conditionals.emplace_back(If, End);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &Name,
             const clang::MacroDefinition &) override {
    noteTest(Name);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &Name,
              const clang::MacroDefinition &) override {
    noteTest(Name);
  }

private:
  void noteTest(const clang::Token &Name);
  unsigned numberOf(clang::FileID File);
  Range::Position positionOf(clang::FileID File, unsigned Offset) const;

  TranslationUnit &Unit;
  DenseMap<clang::FileID, unsigned> Numbers;
};

} // namespace gestell::syntax

#endif
