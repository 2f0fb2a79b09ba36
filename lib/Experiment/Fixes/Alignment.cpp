// An alignment for what a narrow access goes through: on its struct, on its
// shared array, or as a promise about a pointer.

#include "Remedies.h"

namespace gestell::fixes {
namespace {

class Aligner {
public:
  Aligner(const Site &At, unsigned Bytes)
      : At(At), Bytes(Bytes), Edits(*At.Code) {}

  void alignSharedArray(const syntax::Variable &Array) {
    if (Array.StatedAlignment)
      Edits.replace(Array.StatedAlignment, Twine(Bytes));
    else
      Edits.before(Array.Start, text("__align__({0}) ", Bytes));
    Done.push_back(edit::AlignArray(Bytes, Array.Name));
  }

  void alignParameter(const syntax::Variable &Pointer, unsigned Number) {
    if (isPassedMisaligned(Number))
      Obstacle = advice::LaunchMisaligns(Pointer.Name, Bytes);
    Pointers.push_back(Pointer.Name);
    if (alignStruct(*Pointer.Of->Element))
      return;
    if (Pointer.Of->IsConst || At.Definition->Body->Parts.empty())
      return Edits.refuse();
    // The type may be a template's, or be written with __restrict__.
    std::string Promise =
        text("{0} = (decltype({0} + 0))__builtin_assume_aligned({0}, {1});",
             Pointer.Name, Bytes);
    const syntax::Range &Body = At.Definition->Body->Text;
    const Syntax &First = At.Definition->Body->part(0);
    // A directive before the first statement belongs to that statement.
    if (Edits.startsLine(First.Extent) &&
        !At.Code->textOf({Body.File, Body.Begin, First.Extent.Begin})
             .contains('#') &&
        !First.is(Form::Unroll))
      Edits.lineBefore(First.Extent, Promise);
    else
      Edits.before({Body.File, {Body.Begin[0], Body.Begin[1] + 1}, Body.End},
                   " " + Promise);
    Done.push_back(edit::AssumeAligned(Pointer.Name, Bytes));
  }

  Remedy finish() {
    Remedy R{Pointers.empty()  ? edit::Alignments(Done)
             : Structs.empty() ? edit::AlignedPointers(Done, Pointers, Bytes)
                               : edit::AlignedStructs(Done, Pointers, Bytes),
             Edits.take(),
             {&advice::StateAlignment},
             {reason::AlignmentNotStated(Bytes)}};
    return Obstacle ? R.ruledOut(Obstacle) : R;
  }

private:
  bool isPassedMisaligned(unsigned Number) const {
    ArrayRef<KernelArgument> Given = At.Facts.launch().Arguments;
    return (Number < Given.size() &&
            Given[Number].given(0, sizeof(uint64_t)).value_or(0) % Bytes) ||
           llvm::any_of(At.launches(), [&](const syntax::Launch *L) {
             return Number < L->Arguments.size() &&
                    L->Arguments[Number].Offset % Bytes;
           });
  }

  /// Headers for both languages name their structs by a typedef.
  bool mayBeReadAsC(const syntax::Type &Struct) const {
    SourceLine Place = At.Code->placeOf(Struct.Keyword);
    return StringRef(Place.File).ends_with(".h") &&
           At.Code->sources()
               .line(Place.File, Place.Line)
               .ltrim()
               .starts_with("typedef");
  }

  /// A struct that would grow is left alone: files and casts rely on its size.
  bool alignStruct(const syntax::Type &Struct) {
    if (!At.Code->isEditable(Struct.Keyword) || Struct.Alignment >= Bytes ||
        Struct.Bytes % Bytes)
      return false;
    if (!Structs.insert(Struct.Name).second)
      return true;
    // Compilers that know no CUDA read the definition too, and C has no place
    // for alignas in it.
    Message Spelling = mayBeReadAsC(Struct) ? edit::AlignedAttribute(Bytes)
                                            : edit::Alignas(Bytes);
    if (Struct.StatedAlignment)
      Edits.replace(Struct.StatedAlignment, Twine(Bytes));
    else
      Edits.after(Struct.Keyword, " " + render(Spelling));
    Done.push_back(edit::AlignStruct(Spelling, Struct.Name));
    return true;
  }

  const Site &At;
  unsigned Bytes;
  Editor Edits;
  std::vector<Message> Done;
  std::vector<std::string> Pointers;
  std::set<StringRef> Structs;
  Message Obstacle;
};

} // namespace

Remedy alignAccesses(const Site &At) {
  if (!At.metric("wide_bytes"))
    return {};
  Aligner Edits(At, At.metric("wide_bytes"));
  syntax::Variables Used = At.accessedVariables();
  if (At.Facts.instruction(At.evidence().front()).space() == Space::Shared) {
    for (const syntax::Variable *V : Used)
      if (V->IsShared)
        Edits.alignSharedArray(*V);
    return Edits.finish();
  }
  for (auto [Number, V] : llvm::enumerate(At.Parameters))
    if (Used.contains(V) && V->Of->is(syntax::Type::Sort::Pointer))
      Edits.alignParameter(*V, Number);
  return Edits.finish();
}

} // namespace gestell::fixes
