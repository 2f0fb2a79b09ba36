// Reads and writes dependency files.

#include "gestell/Toolchain/Depfile.h"
#include "llvm/ADT/StringExtras.h"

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

static void writeEscaped(StringRef Path, raw_ostream &OS) {
  for (char C : Path)
    OS << (C == ' ' || C == '#' ? "\\" : C == '$' ? "$" : "") << C;
}

void gestell::writeDepfile(StringRef Target,
                           ArrayRef<std::string> Prerequisites,
                           raw_ostream &OS) {
  writeEscaped(Target, OS);
  OS << ':';
  for (const std::string &Path : Prerequisites) {
    OS << " \\\n  ";
    writeEscaped(Path, OS);
  }
  OS << '\n';
}
