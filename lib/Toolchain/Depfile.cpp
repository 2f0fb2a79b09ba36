// Reads and writes dependency files.

#include "gestell/Toolchain/Depfile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace gestell;

std::vector<std::string> gestell::parseDepfile(StringRef Text) {
  std::vector<std::string> Files(1);
  StringRef Rest = Text.split(':').second;
  while (!Rest.empty() && Rest.front() != '\n') {
    if (Rest.consume_front("\\\n") || Rest.consume_front(" ")) {
      if (!Files.back().empty())
        Files.emplace_back();
      continue;
    }
    if (Rest.starts_with("\\ ") || Rest.starts_with("\\#") ||
        Rest.starts_with("$$"))
      Rest = Rest.drop_front();
    Files.back() += Rest.front();
    Rest = Rest.drop_front();
  }
  if (Files.back().empty())
    Files.pop_back();
  return Files;
}

/// No escape of \p Unspeakable means the same to Make and to Ninja. To Make, a
/// '?' matches any character. Ninja finds no such file, and so always rebuilds.
static void writeEscaped(StringRef Path, StringRef Unspeakable,
                         raw_ostream &OS) {
  for (char C : Path)
    if (Unspeakable.contains(C))
      OS << '?';
    else
      OS << (StringRef(" #:").contains(C) ? "\\" : C == '$' ? "$" : "") << C;
}

void gestell::writeDepfile(StringRef Target,
                           ArrayRef<std::string> Prerequisites,
                           raw_ostream &OS) {
  // Make reads an assignment if the target or its first prerequisite has '='.
  SmallVector<StringRef> Paths(Prerequisites.begin(), Prerequisites.end());
  std::string Program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  if (!Paths.empty() && Paths.front().contains('='))
    Paths.insert(Paths.begin(), Program);
  writeEscaped(Target, "=;|\n", OS);
  OS << ':';
  for (auto [Index, Path] : llvm::enumerate(Paths)) {
    OS << " \\\n  ";
    writeEscaped(Path, Index ? ";|\n" : "=;|\n", OS);
  }
  OS << '\n';
}
