// Finds the comments in which a file speaks to Gestell.

#include "gestell/Report/Comments.h"
#include "gestell/Report/Places.h"

namespace gestell {

std::vector<Directive> findDirectives(StringRef Text, StringRef Keyword) {
  std::vector<Directive> Found;
  if (!Text.contains(Keyword))
    return Found;
  for (auto [Index, Line] : llvm::enumerate(splitLines(Text))) {
    for (size_t At = Line.find(Keyword); At != StringRef::npos;
         At = Line.find(Keyword, At + 1)) {
      StringRef Before = Line.take_front(At).rtrim();
      if (!Before.ends_with("//") && !Before.ends_with(";") &&
          !Before.ends_with("/*"))
        continue;
      StringRef Rest = Line.substr(At + Keyword.size());
      Found.push_back({static_cast<unsigned>(Index + 1),
                       Rest.split("//").first.split("*/").first.rtrim(),
                       Before.rtrim("/;*").trim().empty()});
    }
  }
  return Found;
}

} // namespace gestell
