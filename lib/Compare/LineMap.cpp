// Follows a line of the old sources into the new ones.

#include "LineMap.h"
#include "gestell/Compare/Subsequence.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <set>

namespace gestell {

/// A line without its spacing and its comment.
static std::string codeOf(StringRef Line) {
  std::string Code = Line.split("//").first.str();
  llvm::erase_if(Code, llvm::isSpace);
  return Code;
}

const std::vector<LineMap::Destination> &
LineMap::destinations(const std::string &OldFile, const std::string &NewFile) {
  auto [Entry, IsNew] = Known.try_emplace({OldFile, NewFile});
  std::vector<Destination> &Result = Entry->second;
  if (!IsNew)
    return Result;

  // A line with no word, such as a brace, could be any other: it anchors none.
  Symbols Numbers;
  auto Number = [&](ArrayRef<StringRef> Lines, StringRef Wordless) {
    std::vector<unsigned> Sequence;
    for (StringRef Line : Lines) {
      std::string Code = codeOf(Line);
      Sequence.push_back(
          Numbers[llvm::any_of(Code, llvm::isAlnum) ? Code : Wordless]);
    }
    return Sequence;
  };
  std::vector<unsigned> After = Number(NewText.lines(NewFile), "+");
  std::vector<unsigned> Partners =
      commonSubsequence(Number(OldText.lines(OldFile), "-"), After);

  Result.resize(Partners.size());
  unsigned Bound = 0;
  for (auto [To, Partner] : llvm::zip(Result, Partners)) {
    To.Unchanged = Partner != NoIndex;
    To.First = To.Unchanged ? Partner : Bound;
    Bound = To.Unchanged ? Partner + 1 : Bound;
  }
  Bound = After.size();
  for (Destination &To : llvm::reverse(Result)) {
    To.End = To.Unchanged ? To.First + 1 : Bound;
    Bound = To.Unchanged ? To.First : Bound;
  }
  return Result;
}

bool LineMap::codeWasEdited() const {
  auto Join = [](ArrayRef<StringRef> Lines) {
    std::string Code;
    for (StringRef Line : Lines)
      if (!Line.ltrim().starts_with("#"))
        Code += codeOf(Line);
    return Code;
  };
  return Join(OldText.lines(OldHome.File)) != Join(NewText.lines(NewHome.File));
}

bool LineMap::sourceWasEdited(const KernelReport &Old,
                              const KernelReport &New) const {
  auto Differ = [&](StringRef OldFile, StringRef NewFile) {
    std::string Before, After;
    for (StringRef Line : OldText.lines(OldFile))
      Before += codeOf(Line);
    for (StringRef Line : NewText.lines(NewFile))
      After += codeOf(Line);
    return !Before.empty() && !After.empty() && Before != After;
  };
  std::set<StringRef> Files;
  for (const InstructionReport &I : New.Instructions)
    Files.insert(I.Source.File);
  return qualifiedName(Old) != qualifiedName(New) ||
         Differ(Old.Source.File, New.Source.File) ||
         Differ(Old.Input, New.Input) ||
         llvm::any_of(Files,
                      [&](StringRef File) { return Differ(File, File); });
}

Kinship LineMap::relate(const SourceLine &Old, const SourceLine &New) {
  if (!Old || !New)
    return Kinship::Unknown;
  using llvm::sys::path::filename;
  bool AtHome = Old.File == OldHome.File && New.File == NewHome.File;
  std::optional<StringRef> Before = OldText.line(Old),
                           After = NewText.line(New);
  // Code that moved, within its file or to another, keeps its text.
  bool SameText = Before && After && codeOf(*Before) == codeOf(*After);
  if (!AtHome && filename(Old.File) != filename(New.File))
    return SameText ? Kinship::Unknown : Kinship::None;
  if (!Before || !After) {
    bool Shifted = AtHome && Old.Line - OldHome.Line == New.Line - NewHome.Line;
    return Shifted                ? Kinship::Same
           : Old.Line == New.Line ? Kinship::Edited
                                  : Kinship::Unknown;
  }
  const Destination &To = destinations(Old.File, New.File)[Old.Line - 1];
  if (New.Line > To.First && New.Line <= To.End)
    return To.Unchanged || SameText ? Kinship::Same : Kinship::Edited;
  return SameText && !To.Unchanged ? Kinship::Edited : Kinship::None;
}

} // namespace gestell
