// Takes a loop statement apart.

#include "LoopParts.h"

namespace gestell::fixes {

std::vector<Span> splitAt(const SourceCode &Code, Span List,
                          ArrayRef<StringRef> Separators) {
  std::vector<Span> Parts;
  unsigned Begin = List.Begin;
  for (unsigned Index : Code.outermost(List))
    if (llvm::is_contained(Separators, Code[Index]))
      Parts.push_back({std::exchange(Begin, Index + 1), Index});
  Parts.push_back({Begin, List.End});
  return Parts;
}

static std::optional<LoopParts> loopAt(const SourceCode &Code,
                                       unsigned Keyword) {
  bool IsFor = Code[Keyword] == "for";
  if ((!IsFor && Code[Keyword] != "while") || Code[Keyword + 1] != "(")
    return std::nullopt;
  Span Head = Code.inside(Keyword + 1);
  std::vector<Span> Parts = splitAt(Code, Head, {";"});
  if (Parts.size() != (IsFor ? 3 : 1))
    return std::nullopt;
  LoopParts Loop{&Code, Keyword};
  Loop.Test = Parts[IsFor];
  if (IsFor)
    std::tie(Loop.Start, Loop.Step) = std::tie(Parts[0], Parts[2]);
  unsigned First = Head.End + 1, End = First;
  while (End < Code.all().End && Code[End] != ";" && Code[End] != "{")
    End = Code[End] == "(" ? Code.inside(End).End + 1 : End + 1;
  Loop.Body = Code[First] == "{" ? Code.inside(First)
              : Code[End] == "{" ? Span{First, Code.inside(End).End + 1}
                                 : Span{First, End};
  return Loop;
}

std::optional<LoopParts> loopAround(const Site &At, unsigned Inst) {
  const Frame *Place = At.Facts.sourceOf(Inst);
  const SourceCode *Code = Place ? At.open(Place->File) : nullptr;
  if (!Code)
    return std::nullopt;
  unsigned Token = Code->tokenAt(Place->Line, Place->Column);
  if (Token == NoIndex)
    Token = Code->onLine(Place->Line).Begin;
  for (unsigned Keyword : llvm::reverse(llvm::seq_inclusive(0U, Token)))
    if (std::optional<LoopParts> Loop = loopAt(*Code, Keyword);
        Loop && Token <= Loop->Body.End)
      return Loop;
  return std::nullopt;
}

} // namespace gestell::fixes
