// A patch, as a unified diff or in the files themselves.

#include "gestell/Compare/Subsequence.h"
#include "gestell/Patch/Patch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace gestell;
namespace fs = llvm::sys::fs;

namespace {
struct DiffLine {
  char Mark;
  /// With its end, if it has one.
  StringRef Text;
};
} // namespace

static std::vector<StringRef> linesWithEnds(StringRef Text) {
  std::vector<StringRef> Lines;
  for (; !Text.empty(); Text = Text.substr(Lines.back().size()))
    Lines.push_back(Text.take_front(Text.split('\n').first.size() + 1));
  return Lines;
}

static std::vector<DiffLine> diffLines(const PatchedFile &File) {
  std::vector<StringRef> Old = linesWithEnds(File.Before),
                         New = linesWithEnds(File.After);
  Symbols Numbers;
  auto Numbered = [&](ArrayRef<StringRef> Lines) {
    std::vector<unsigned> All;
    for (StringRef Line : Lines)
      All.push_back(Numbers[Line]);
    return All;
  };
  std::vector<DiffLine> All;
  size_t Next = 0;
  auto AddUpTo = [&](size_t End) {
    for (; Next < End; ++Next)
      All.push_back({'+', New[Next]});
  };
  for (auto [Line, Partner] :
       llvm::zip_equal(Old, commonSubsequence(Numbered(Old), Numbered(New)))) {
    if (Partner != NoIndex) {
      AddUpTo(Partner);
      ++Next;
    }
    All.push_back({Partner == NoIndex ? '-' : ' ', Line});
  }
  AddUpTo(New.size());
  return All;
}

static void printHunks(ArrayRef<DiffLine> Lines, raw_ostream &OS) {
  constexpr size_t Context = 3;
  auto Count = [](ArrayRef<DiffLine> Part, char Without) {
    return llvm::count_if(
        Part, [&](const DiffLine &Line) { return Line.Mark != Without; });
  };
  for (size_t First = 0; First < Lines.size(); ++First) {
    if (Lines[First].Mark == ' ')
      continue;
    size_t Last = First;
    for (size_t At = First; At < Lines.size() && At <= Last + 2 * Context + 1;
         ++At)
      Last = Lines[At].Mark == ' ' ? Last : At;
    ArrayRef<DiffLine> Before =
        Lines.take_front(First - std::min(First, Context));
    ArrayRef<DiffLine> Hunk =
        Lines.take_front(Last + Context + 1).drop_front(Before.size());
    OS << text("@@ -{0},{1} +{2},{3} @@\n", Count(Before, '+') + 1,
               Count(Hunk, '+'), Count(Before, '-') + 1, Count(Hunk, '-'));
    for (const DiffLine &Line : Hunk)
      OS << Line.Mark << Line.Text
         << (Line.Text.ends_with("\n") ? ""
                                       : "\n\\ No newline at end of file\n");
    First = Last;
  }
}

/// \p Path as git would write it.
static std::string nameInDiff(StringRef Side, StringRef Path) {
  std::string Whole = absolutePath(Path), Here = absolutePath(".") + "/";
  StringRef Own = Whole;
  Own.consume_front(Here);
  std::string Name = (Side + "/" + Own.ltrim('/')).str(), Escaped;
  llvm::raw_string_ostream(Escaped).write_escaped(Name);
  return Escaped != Name     ? '"' + Escaped + '"'
         : Own.contains(' ') ? Name + '\t'
                             : Name;
}

void gestell::printPatch(const Patch &Changes, raw_ostream &OS) {
  for (const PatchedFile &File : Changes.Files) {
    OS << "--- " << nameInDiff("a", File.Path) << "\n+++ "
       << nameInDiff("b", File.Path) << '\n';
    printHunks(diffLines(File), OS);
  }
}

static Error checkUnchanged(const PatchedFile &File) {
  Expected<std::string> Now = readFile(File.Path);
  if (!Now)
    return Now.takeError();
  if (*Now != File.Before)
    return failure("'{0}' has changed since it was analysed, so nothing was "
                   "fixed; run again",
                   File.Path);
  llvm::ErrorOr<fs::perms> Mode = fs::getPermissions(File.Path);
  if (!Mode || (*Mode & fs::all_write) == fs::no_perms ||
      !fs::can_write(File.Path))
    return failure("'{0}' is read-only, so nothing was fixed; make it "
                   "writable, or use --format=patch",
                   File.Path);
  return Error::success();
}

Error gestell::applyPatch(const Patch &Changes) {
  ArrayRef<PatchedFile> Files = Changes.Files;
  for (auto [Index, File] : llvm::enumerate(Files)) {
    if (Error E = checkUnchanged(File))
      return E;
    for (const PatchedFile &Other : Files.take_front(Index))
      if (fs::equivalent(File.Path, Other.Path) && File.After != Other.After)
        return failure("'{0}' and '{1}' are one file, so nothing was fixed; "
                       "include it by one name",
                       Other.Path, File.Path);
  }
  for (auto [Index, File] : llvm::enumerate(Files))
    if (Error Failed = writeFileAtomically(File.Path, File.After)) {
      // One fix may span several files.
      for (const PatchedFile &Done : Files.take_front(Index))
        Failed = joinErrors(std::move(Failed),
                            writeFileAtomically(Done.Path, Done.Before));
      return Failed;
    }
  return Error::success();
}
