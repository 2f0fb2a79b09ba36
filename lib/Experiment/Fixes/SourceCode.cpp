// Finds things in one file of C++ by its tokens, and makes edits to it.

#include "SourceCode.h"

namespace gestell::fixes {

SourceCode::SourceCode(StringRef Path, StringRef Text)
    : Path(Path), Text(Text) {
  for (StringRef Rest = Text; !Rest.empty();) {
    Tokens Line = takeLine(Rest);
    if (!Line.empty() && Line.front() == "#")
      Directives.push_back(std::move(Line));
    else
      llvm::append_range(Code, Line);
  }
  Partner = matchBrackets(Code);
  LineStarts.push_back(Text.begin());
  for (const char &C : Text)
    if (C == '\n')
      LineStarts.push_back(&C + 1);
}

Span SourceCode::inside(unsigned Open) const {
  if (nestingOf((*this)[Open]) <= 0 || Partner[Open] == NoIndex)
    return {Open + 1, Open + 1};
  return {Open + 1, Partner[Open]};
}

StringRef SourceCode::textOf(Span Part) const {
  if (!Part.size())
    return {};
  const char *Begin = Code[Part.Begin].begin();
  return {Begin, size_t(Code[Part.End - 1].end() - Begin)};
}

SourceLine SourceCode::placeOf(StringRef Token) const {
  auto Next = llvm::upper_bound(LineStarts, Token.begin());
  return {Path, unsigned(Next - LineStarts.begin()),
          unsigned(Token.begin() - Next[-1]) + 1};
}

std::optional<unsigned> SourceCode::number(Span Part) const {
  unsigned Value = 0;
  if (Part.size() != 1 || Code[Part.Begin].getAsInteger(0, Value))
    return std::nullopt;
  return Value;
}

unsigned SourceCode::find(Span Part, ArrayRef<StringRef> Words) const {
  for (unsigned Index : Part.indices())
    if (llvm::is_contained(Words, Code[Index]))
      return Index;
  return NoIndex;
}

SmallVector<unsigned, 16> SourceCode::outermost(Span Part) const {
  SmallVector<unsigned, 16> Found;
  for (unsigned Index = Part.Begin; Index < Part.End; ++Index) {
    Found.push_back(Index);
    if (nestingOf(Code[Index]) > 0 && Partner[Index] != NoIndex)
      Index = Partner[Index];
  }
  return Found;
}

std::vector<Span> SourceCode::split(Span List) const {
  std::vector<Span> Parts;
  unsigned Begin = List.Begin;
  size_t Angles = 0;
  for (unsigned Index : outermost(List)) {
    StringRef Token = Code[Index];
    if (Token == "<")
      ++Angles;
    else if (Token == ">" || Token == ">>")
      Angles -= std::min(Angles, Token.size());
    else if (Token == "," && !Angles)
      Parts.push_back({std::exchange(Begin, Index + 1), Index});
  }
  if (Begin < List.End)
    Parts.push_back({Begin, List.End});
  return Parts;
}

unsigned SourceCode::firstFrom(const char *Place) const {
  return llvm::partition_point(
             Code, [&](StringRef Token) { return Token.begin() < Place; }) -
         Code.begin();
}

Span SourceCode::onLine(unsigned Line) const {
  if (!Line || Line > LineStarts.size())
    return {};
  return {firstFrom(LineStarts[Line - 1]),
          firstFrom(Line < LineStarts.size() ? LineStarts[Line] : Text.end())};
}

unsigned SourceCode::tokenAt(unsigned Line, unsigned Column) const {
  for (unsigned Index : onLine(Line).indices())
    if (Code[Index].begin() - LineStarts[Line - 1] + 1 == Column)
      return Index;
  return NoIndex;
}

static bool endsStatement(StringRef Token) {
  return Token == ";" || Token == "{" || Token == "}";
}

Span SourceCode::statementAround(unsigned Index) const {
  Span Part{Index, Index};
  while (Part.Begin && !endsStatement(Code[Part.Begin - 1]))
    --Part.Begin;
  while (Part.End < Code.size() && !endsStatement(Code[Part.End]))
    ++Part.End;
  // The head of an unbraced loop or condition is not part of its body.
  for (unsigned Token : outermost(Part)) {
    if (Token >= Index)
      break;
    if (Code[Token] == ")" || Code[Token] == "else")
      Part.Begin = Token + 1;
    else if (llvm::is_contained({"if", "while"}, (*this)[Token - 1]) &&
             inside(Token).End < Index)
      Part.Begin = inside(Token).End + 1;
  }
  return Part;
}

std::vector<Span> SourceCode::statementsAt(unsigned Line,
                                           unsigned Column) const {
  if (unsigned Token = tokenAt(Line, Column); Token != NoIndex)
    return {statementAround(Token)};
  std::vector<Span> Found;
  Span Own = onLine(Line);
  for (unsigned Index : Own.indices())
    if (!endsStatement(Code[Index]) &&
        (Index + 1 == Own.End || endsStatement(Code[Index + 1])))
      Found.push_back(statementAround(Index));
  return Found;
}

unsigned SourceCode::assignmentIn(Span Statement) const {
  for (unsigned Index : outermost(Statement))
    if (StringRef Token = Code[Index];
        Token.ends_with("=") &&
        !llvm::is_contained({"==", "!=", "<=", ">="}, Token))
      return Index;
  return NoIndex;
}

std::optional<Declaration> SourceCode::declarationAt(unsigned Name) const {
  unsigned Open = Name + 1;
  // A specialisation names its arguments.
  if ((*this)[Open] == "<")
    Open = find({Open, statementAround(Name).End}, {"("});
  if ((*this)[Open] != "(" || Partner[Open] == NoIndex)
    return std::nullopt;
  Declaration D{{statementAround(Name).Begin, Name}, split(inside(Open))};
  unsigned End = statementAround(Partner[Open]).End;
  bool IsPrototype = find(D.Head, {"__device__", "__global__"}) != NoIndex &&
                     assignmentIn(D.Head) == NoIndex;
  // `if (f(x)) {` leaves a bracket open before the name.
  bool IsCall = llvm::any_of(outermost({Open, End}), [&](unsigned Index) {
    return Code[Index] == ")";
  });
  if ((*this)[End] == "{" && !IsCall)
    D.Body = {End, std::min(inside(End).End + 1, all().End)};
  else if (!IsPrototype)
    return std::nullopt;
  return D;
}

std::vector<Declaration> SourceCode::declarations(StringRef Function) const {
  std::vector<Declaration> Found;
  for (auto [Index, Token] : llvm::enumerate(Code))
    if (Token == Function)
      if (std::optional<Declaration> D = declarationAt(Index))
        Found.push_back(std::move(*D));
  return Found;
}

const Tokens *SourceCode::directiveBefore(unsigned Index) const {
  auto Later = llvm::partition_point(Directives, [&](const Tokens &Line) {
    return Line.front().begin() < Code[Index].begin();
  });
  if (Later == Directives.begin() ||
      firstFrom(Later[-1].front().begin()) != Index)
    return nullptr;
  return &Later[-1];
}

SourceEdit SourceCode::replace(StringRef Old, const Twine &New) const {
  return {placeOf(Old), unsigned(Old.size()), New.str()};
}

SourceEdit SourceCode::before(unsigned Index, const Twine &New) const {
  return replace(Code[Index].take_front(0), New);
}

SourceEdit SourceCode::after(unsigned Index, const Twine &New) const {
  return replace(Code[Index].take_back(0), New);
}

bool SourceCode::startsLine(unsigned Index) const {
  StringRef Before = Text.take_front(Code[Index].begin() - Text.begin());
  Before = Before.rtrim(" \t");
  return Before.empty() || Before.ends_with("\n");
}

SourceEdit SourceCode::lineBefore(unsigned Index, const Twine &New) const {
  const char *Start = LineStarts[lineOf(Index) - 1];
  StringRef Indent(Start, Code[Index].begin() - Start);
  return replace(Indent.take_front(0), Indent + New + "\n");
}

std::optional<SourceEdit> SourceCode::declareBefore(unsigned Index,
                                                    StringRef Lines) const {
  unsigned First = 0;
  for (unsigned Token : outermost(all())) {
    unsigned End = Code[Token] == "{" ? inside(Token).End : Token;
    if (End >= Index)
      break;
    if (endsStatement(Code[Token]))
      First = End + 1;
  }
  if (!startsLine(First))
    return std::nullopt;
  size_t Line = lineOf(First) - 1;
  auto TextOf = [&](size_t Own) {
    return Text.drop_front(LineStarts[Own] - Text.begin());
  };
  while (Line && TextOf(Line - 1).ltrim(" \t").starts_with("//"))
    --Line;
  return replace(TextOf(Line).take_front(0), Lines + "\n");
}

} // namespace gestell::fixes
