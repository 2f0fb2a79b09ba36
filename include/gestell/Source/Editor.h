// Gathers the edits of one fix. If any of them has no place in the user's
// text, as in the body of a macro, there are none at all.

#ifndef GESTELL_SOURCE_EDITOR_H
#define GESTELL_SOURCE_EDITOR_H

#include "gestell/Source/Outline.h"

namespace gestell {

class Editor {
public:
  explicit Editor(const Outline &Code) : Code(Code) {}

  /// The text of \p Part, to be written again in an edit.
  StringRef copy(const syntax::Range &Part);
  /// The same for an operand, in parentheses if it needs them.
  std::string operand(const syntax::Node &N);

  void replace(const syntax::Range &Part, const Twine &New);
  void before(const syntax::Range &Part, const Twine &New);
  void after(const syntax::Range &Part, const Twine &New);
  void wrap(const syntax::Range &Part, const Twine &Open, const Twine &Close);
  bool startsLine(const syntax::Range &Part) const;
  /// A line of its own, indented like \p Part, which must start its line.
  void lineBefore(const syntax::Range &Part, const Twine &New);
  /// \p Lines, at the top level, before \p F and the comment that leads it.
  void declareBefore(const syntax::Function &F, StringRef Lines);
  /// Gives up.
  void refuse() { Failed = true; }

  /// The same text may have been edited for several instances, or for several
  /// expansions of a macro's argument. They must agree.
  std::vector<SourceEdit> take();

private:
  void add(const syntax::Range &Part, syntax::Range::Position At,
           unsigned Length, const Twine &New);

  const Outline &Code;
  std::vector<SourceEdit> Edits;
  bool Failed = false;
};

} // namespace gestell

#endif
