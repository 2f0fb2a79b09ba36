// Follows a line of the old sources into the new ones, across edits, added
// comments and moved files.

#ifndef GESTELL_LIB_COMPARE_LINEMAP_H
#define GESTELL_LIB_COMPARE_LINEMAP_H

#include "gestell/Report/Places.h"

namespace gestell {

/// How surely two lines are one, from least to most.
enum class Kinship : uint8_t {
  None,
  /// Nothing shows whether they are.
  Unknown,
  /// An edit replaced the old one with text that holds the new one.
  Edited,
  Same,
};

class LineMap {
public:
  LineMap(const Report &Old, const Report &New) : OldText(Old), NewText(New) {}

  /// The files of these two kernels are one, whatever their names.
  void enterKernel(const KernelReport &Old, const KernelReport &New) {
    OldHome = Old.Source;
    NewHome = New.Source;
  }

  Kinship relate(const SourceLine &Old, const SourceLine &New);
  /// Whether the kernels' files differ in more than comments and directives.
  bool codeWasEdited() const;
  /// Whether the two are different kernels, or any file that both have code in
  /// differs in more than comments.
  bool sourceWasEdited(const KernelReport &Old, const KernelReport &New) const;

private:
  /// Where an old line went: the lines from First up to End, counted from 0.
  struct Destination {
    unsigned First = 0;
    unsigned End = 0;
    bool Unchanged = false;
  };

  const std::vector<Destination> &destinations(const std::string &OldFile,
                                               const std::string &NewFile);

  SourceText OldText, NewText;
  SourceLine OldHome, NewHome;
  std::map<std::pair<std::string, std::string>, std::vector<Destination>> Known;
};

} // namespace gestell

#endif
