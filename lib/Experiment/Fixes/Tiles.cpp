// Another layout for a tile in shared memory, so that a column spans the banks:
// longer rows, or a swizzle. A tile is left alone unless every use of it is an
// element: an edit that compiles must not change what the kernel computes.

#include "Remedies.h"
#include "gestell/Source/Intervals.h"

namespace gestell::fixes {
namespace {

class Tile {
public:
  Tile(const Site &At, const syntax::Variable &Array);

  /// Whether all its uses are known to be single accesses.
  bool isUnderstood() const { return Understood; }
  /// Whether a use reaches the next row by its last index.
  bool overrunsRow() const;
  Remedy pad() const;
  Remedy swizzle() const;

private:
  void addUse(const Syntax &Name);
  unsigned bytesMovedAt(const Syntax &Element) const;
  uint64_t rowLength() const { return *Array.Lengths.back()->Value; }
  std::optional<Dim3> blockOf(const Syntax &Index) const;
  std::optional<uint64_t> largest(const Syntax &Index) const {
    return largestValueOf(Index, blockOf(Index));
  }
  const Syntax *pitchIn(const Syntax &Index, uint64_t Pitch) const;
  Remedy padFlat(unsigned Extra) const;

  const Site &At;
  const syntax::Variable &Array;
  /// The last subscript of each use.
  std::vector<const Syntax *> Elements;
  unsigned ElementBytes = 0;
  unsigned WidestBytes = 0;
  bool Understood;
};

Tile::Tile(const Site &At, const syntax::Variable &Array)
    : At(At), Array(Array),
      Understood(!Array.HasUnseenUses && !Array.Lengths.empty() &&
                 Array.Lengths.back()->Value) {
  for (const Syntax *Use : Array.Uses)
    addUse(*Use);
  Understood &= !Elements.empty();
}

void Tile::addUse(const Syntax &Name) {
  const Syntax *Element = &Name;
  for (size_t Left = Array.Lengths.size(); Left && Understood; --Left) {
    const Syntax *User = userOf(Element);
    Understood = User && User->is(Form::Subscript) && User->Parts[0] == Element;
    Element = User;
  }
  unsigned Bytes = Understood ? bytesMovedAt(*Element) : 0;
  if (Understood = Bytes != 0; !Understood)
    return;
  Elements.push_back(Element);
  ElementBytes = Element->Is->Bytes;
  WidestBytes = std::max(WidestBytes, Bytes);
}

/// 0 if its address is kept or passed on, where a pitch may be applied to it.
unsigned Tile::bytesMovedAt(const Syntax &Element) const {
  const Syntax *Own = &Element, *User = userOf(Own);
  while (User && User->is(Form::Member) && !User->Is->Element)
    User = userOf(Own = User);
  if (Own->IsRead || isWritten(*Own))
    return Element.Is->Bytes;
  if (!User || !User->is(Form::Unary, "&"))
    return 0;
  do
    User = userOf(Own = User);
  while (User && User->is(Form::Cast));
  if (!User || !Own->Is->Element)
    return 0;
  if (User->is(Form::Call))
    return !User->Callee && StringRef(User->Word).starts_with("atomic")
               ? Own->Is->Element->Bytes
               : 0;
  if (!User->is(Form::Unary, "*") &&
      !(User->is(Form::Subscript) && User->part(1).Value == 0.0))
    return 0;
  return std::max<unsigned>(User->Is->Bytes, 1) <= bytesMovedAt(*User)
             ? std::max(User->Is->Bytes, Element.Is->Bytes)
             : 0;
}

std::optional<Dim3> Tile::blockOf(const Syntax &Index) const {
  // Another instance, or another kernel, may have another block.
  const Launch &Shape = At.Facts.launch();
  bool Holds = At.Declared && !Shape.isAssumed() && Index.In == At.Definition &&
               llvm::all_of(At.launches(), [&](const syntax::Launch *L) {
                 return !L->Block || L->Block == Shape.Block;
               });
  return Holds ? Shape.Block : std::nullopt;
}

/// Whether some condition of its function tests a part of \p Index.
bool mayBeGuarded(const Syntax &Index) {
  auto IsInIndex = [&](const Syntax &Tested) {
    return findNode(&Index, [&](const Syntax &Own) {
      return Own.Names ? Own.Names == Tested.Names
                       : Own.is(Form::Builtin) && Own.Word == Tested.Word;
    });
  };
  return findNode(Index.In->Body, [&](const Syntax &N) {
    return (N.is(Form::If) || N.is(Form::Conditional)) &&
           findNode(N.Parts[0], IsInIndex);
  });
}

bool Tile::overrunsRow() const {
  return Array.Lengths.size() > 1 &&
         llvm::any_of(Elements, [&](const Syntax *Element) {
           const Syntax &Column = Element->part(1);
           // What holds for the smallest block holds for all.
           std::optional<uint64_t> Last =
               largestValueOf(Column, blockOf(Column).value_or(Dim3{1, 1, 1}));
           return Last >= rowLength() && !mayBeGuarded(Column);
         });
}

void addTerms(const Syntax &Outer, std::vector<const Syntax *> &Into) {
  const Syntax &N = withoutParentheses(Outer);
  if (!N.is(Form::Binary, "+") || N.Value)
    return Into.push_back(&N);
  addTerms(N.part(0), Into);
  addTerms(N.part(1), Into);
}

/// The factor \p Pitch of `row * Pitch + column`, if the column stays below it.
const Syntax *Tile::pitchIn(const Syntax &Index, uint64_t Pitch) const {
  std::vector<const Syntax *> Terms;
  addTerms(Index, Terms);
  const Syntax *Found = nullptr;
  uint64_t Column = 0;
  for (const Syntax *Term : Terms) {
    auto Factor = llvm::find_if(Term->Parts, [&](const Syntax *Part) {
      return Part->Value == double(Pitch);
    });
    if (!Found && Term->is(Form::Binary, "*") && Factor != Term->Parts.end())
      Found = *Factor;
    else
      Column += largest(*Term).value_or(Pitch);
  }
  return Column < Pitch ? Found : nullptr;
}

void lengthen(const Syntax &Length, unsigned Extra, bool IsFactor,
              Editor &Edits) {
  StringRef Old = Edits.copy(Length.Text);
  uint64_t Number = 0;
  std::string Sum = text("{0} + {1}", Edits.operand(Length), Extra);
  Edits.replace(Length.Text, !Old.getAsInteger(0, Number)
                                 ? std::to_string(Number + Extra)
                             : IsFactor ? "(" + Sum + ")"
                                        : Sum);
}

Remedy Tile::padFlat(unsigned Extra) const {
  const Syntax &Size = withoutParentheses(*Array.Lengths.front());
  if (!Size.is(Form::Binary, "*"))
    return {};
  for (const Syntax *Factor : llvm::reverse(Size.Parts)) {
    Editor Edits(*At.Code);
    lengthen(*Factor, Extra, /*IsFactor=*/true, Edits);
    for (const Syntax *Element : Elements)
      if (const Syntax *Pitch =
              pitchIn(Element->part(1), uint64_t(Factor->Value.value_or(0))))
        lengthen(*Pitch, Extra, /*IsFactor=*/true, Edits);
      else
        Edits.refuse();
    if (Remedy R{edit::Padding(Extra, Array.Name), Edits.take()})
      return R;
  }
  return {};
}

Remedy Tile::pad() const {
  if (!At.metric("pad_bytes"))
    return {};
  // A vector must stay aligned in every row.
  unsigned Extra =
      llvm::alignTo(At.metric("pad_bytes"), WidestBytes) / ElementBytes;
  if (Array.Lengths.size() == 1)
    return padFlat(Extra);
  Editor Edits(*At.Code);
  lengthen(*Array.Lengths.back(), Extra, /*IsFactor=*/false, Edits);
  bool StaysInRow = llvm::all_of(Elements, [&](const Syntax *Element) {
    return largest(Element->part(1)).value_or(rowLength()) < rowLength();
  });
  return {StaysInRow ? edit::Padding(Extra, Array.Name)
                     : edit::PaddingOnTrust(Extra, Array.Name),
          Edits.take()};
}

/// Each row's chunks change places among themselves.
Remedy Tile::swizzle() const {
  constexpr uint64_t Word = 4, Line = 128;
  uint64_t RowBytes = At.metric("row_bytes") ? At.metric("row_bytes") : Line;
  uint64_t Chunk =
      std::max<uint64_t>({At.metric("swizzle_bytes"),
                          At.metric("element_bytes"), WidestBytes, Word});
  uint64_t Chunks = std::min(RowBytes, Line) / Chunk;
  bool ByRows =
      Array.Lengths.size() > 1 && RowBytes % (rowLength() * ElementBytes) == 0;
  if (!llvm::has_single_bit(Chunks) || !llvm::has_single_bit(Chunk) ||
      Chunk % ElementBytes || rowLength() * ElementBytes % (Chunks * Chunk) ||
      Chunks == 1 || (!ByRows && RowBytes % (Chunks * Chunk)))
    return {};
  Editor Edits(*At.Code);
  bool StaysInRow = true;
  for (const Syntax *Element : Elements) {
    const Syntax &Column = Element->part(1);
    const Syntax &Key =
        ByRows ? withoutParentheses(Element->part(0)).part(1) : Column;
    uint64_t Step = RowBytes / ElementBytes / (ByRows ? rowLength() : 1);
    if (!isPure(Key))
      Edits.refuse();
    std::string Mask =
        text("{0}{1} % {2}{3}", Edits.operand(Key),
             Step == 1 ? "" : text(" / {0}", Step), Chunks,
             Chunk == ElementBytes ? "" : text(" * {0}", Chunk / ElementBytes));
    bool Loose = needsParentheses(Column);
    if (Loose)
      Edits.before(Column.Text, "(");
    Edits.after(Column.Text, text("{0} ^ ({1})", Loose ? ")" : "", Mask));
    StaysInRow &= Array.Lengths.size() == 1 ||
                  largest(Column).value_or(rowLength()) < rowLength();
  }
  return {StaysInRow ? edit::Swizzling(Array.Name)
                     : edit::SwizzlingOnTrust(Array.Name),
          Edits.take()};
}

Remedy layOut(const Site &At, Remedy (Tile::*Change)() const,
              const Wording &Advice) {
  std::optional<Remedy> All;
  for (const syntax::Variable *V : At.accessedVariables()) {
    if (!V->IsShared || !V->Of->is(syntax::Type::Sort::Array))
      continue;
    Tile T(At, *V);
    if (!T.isUnderstood())
      continue;
    if (T.overrunsRow())
      return Remedy{{}, {}, {&Advice}}.ruledOut(advice::RowOverrun(V->Name));
    if (Remedy One = (T.*Change)())
      All = All ? All->with(One) : One;
  }
  if (!All)
    return {};
  All->Follows = {&Advice};
  All->Shows = {reason::RowLength()};
  return *All;
}

} // namespace

Remedy padTile(const Site &At) {
  return layOut(At, &Tile::pad, advice::PadRows);
}

Remedy swizzleTile(const Site &At) {
  return layOut(At, &Tile::swizzle, advice::Swizzle);
}

} // namespace gestell::fixes
