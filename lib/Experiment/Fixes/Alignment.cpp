// An alignment for what a narrow access goes through: on its struct, on its
// shared array, or as a promise about a pointer.

#include "Remedies.h"

namespace gestell::fixes {
namespace {

/// The keyword of the definition of the struct \p Name, or NoIndex.
unsigned findStruct(const SourceCode &Code, StringRef Name) {
  for (unsigned Word : Code.all().indices()) {
    if (Code[Word] != "struct")
      continue;
    Span Head{Word, Code.statementAround(Word).End};
    if (Code[Head.End] == "{" &&
        (Code[Head.End - 1] == Name ||
         (Code[Word - 1] == "typedef" &&
          Code[Code.inside(Head.End).End + 1] == Name)))
      return Word;
  }
  return NoIndex;
}

class Aligner {
public:
  Aligner(const Site &At, unsigned Bytes) : At(At), Bytes(Bytes) {}

  void alignSharedArray(StringRef Name) {
    unsigned Declared = findSharedArray(At, Name);
    if (Declared == NoIndex)
      return;
    const SourceCode &Code = *At.Home;
    Span Head{Code.statementAround(Declared).Begin, Declared};
    if (declare(Code, Head, Code.find(Head, {"__shared__"})))
      Done.push_back(edit::AlignArray(Bytes, Name));
  }

  void alignParameter(Span Parameter, unsigned Name) {
    const SourceCode &Code = *At.Home;
    unsigned Star = Code.find(Parameter, {"*"});
    if (Star == NoIndex)
      return;
    StringRef Type = Code[Star - (Code[Star - 1] == "const" ? 2 : 1)];
    if (alignStruct(Type))
      return Pointers.push_back(Code[Name].str());
    unsigned First = At.Definition.Body.Begin + 1;
    Span PointerType{Parameter.Begin, Star + 1};
    if (Code.find({Star + 1, Name}, {"const", "*"}) != NoIndex ||
        !Code.isOneLine(PointerType))
      return;
    std::string Promise = text("{0} = ({1})__builtin_assume_aligned({0}, {2});",
                               Code[Name], Code.textOf(PointerType), Bytes);
    // A directive before the first statement belongs to that statement.
    R.Edits.push_back(Code.startsLine(First) && !Code.directiveBefore(First)
                          ? Code.lineBefore(First, Promise)
                          : Code.after(First - 1, " " + Promise));
    Done.push_back(edit::AssumeAligned(Code[Name], Bytes));
    Pointers.push_back(Code[Name].str());
  }

  Remedy finish() {
    R.What = Pointers.empty()  ? edit::Alignments(Done)
             : Structs.empty() ? edit::AlignedPointers(Done, Pointers, Bytes)
                               : edit::AlignedStructs(Done, Pointers, Bytes);
    R.Follows = {&advice::StateAlignment};
    R.Shows = {reason::AlignmentNotStated(Bytes)};
    return std::move(R);
  }

private:
  bool alignStruct(StringRef Type) {
    if (Structs.contains(Type))
      return true;
    for (const SourceCode *Code : At.files()) {
      unsigned Word = findStruct(*Code, Type);
      if (Word == NoIndex ||
          !declare(*Code, {Word, Code->statementAround(Word).End}, Word))
        continue;
      Done.push_back(edit::AlignStruct(Bytes, Type));
      return Structs.insert(Type);
    }
    return false;
  }

  /// Raises the alignment that \p Head has, or puts one after \p Word.
  bool declare(const SourceCode &Code, Span Head, unsigned Word) {
    unsigned Own = Code.find(Head, {"alignas", "__align__", "aligned"});
    if (Own == NoIndex) {
      R.Edits.push_back(Code.after(Word, text(" __align__({0})", Bytes)));
      return true;
    }
    Span Given = Code.inside(Own + 1);
    if (Code.number(Given).value_or(Bytes) >= Bytes)
      return false;
    R.Edits.push_back(Code.replace(Code.textOf(Given), Twine(Bytes)));
    return true;
  }

  const Site &At;
  unsigned Bytes;
  Remedy R;
  std::vector<Message> Done;
  std::vector<std::string> Pointers;
  Names Structs;
};

} // namespace

Remedy alignAccesses(const Site &At) {
  auto Wide = At.Found.Metrics.find("wide_bytes");
  if (!At.Home || Wide == At.Found.Metrics.end())
    return {};
  Aligner Edits(At, unsigned(Wide->second));
  Names Used = At.accessedNames();
  if (At.Facts.instruction(At.evidence().front()).space() == Space::Shared) {
    for (StringRef Name : Used)
      Edits.alignSharedArray(Name);
    return Edits.finish();
  }
  for (Span Parameter : At.Definition.Parameters)
    if (unsigned Name = nameOfParameter(*At.Home, Parameter);
        Used.contains((*At.Home)[Name]))
      Edits.alignParameter(Parameter, Name);
  return Edits.finish();
}

} // namespace gestell::fixes
