// Longer rows for a tile in shared memory, so that a column spans the banks.
// A tile is left alone unless each use of it is seen to follow its rows: an
// edit that compiles must not change what the kernel computes.

#include "Remedies.h"
#include "llvm/ADT/StringSwitch.h"

namespace gestell::fixes {
namespace {

unsigned bytesOfType(StringRef Type) {
  return llvm::StringSwitch<unsigned>(Type)
      .Cases({"char", "int8_t", "uint8_t"}, 1)
      .Cases({"short", "half", "__half", "__nv_bfloat16", "uint16_t"}, 2)
      .Cases({"float", "int", "unsigned", "int32_t", "uint32_t", "half2"}, 4)
      .Cases({"double", "long", "float2", "int2", "int64_t", "uint64_t"}, 8)
      .Cases({"float4", "int4", "uint4", "double2"}, 16)
      .Default(0);
}

class Tile {
public:
  Tile(const SourceCode &Code, unsigned Name)
      : Code(Code), Name(Name), Extents(subscriptsAt(Name)) {
    // Its scope ends with the block around it, if there is one.
    int Depth = 0;
    for (unsigned At = Name + 1; At < Code.all().End && Depth >= 0; ++At) {
      Depth += nestingOf(Code[At]);
      if (Code[At] == Code[Name] && Code[At - 1] != "." && Code[At - 1] != "->")
        Uses.push_back(At);
    }
  }

  /// The tokens that give the length of a row, in the declaration and wherever
  /// else they must agree with it.
  std::vector<Span> rowLengths() const {
    for (unsigned Use : Uses)
      if (subscriptsAt(Use).size() != Extents.size() || escapes(Use))
        return {};
    if (Extents.size() > 1)
      return {Extents.back()};
    Span Size = Extents.front();
    if (Size.size() != 3 || Code[Size.Begin + 1] != "*")
      return {};
    for (unsigned Factor : {Size.Begin + 2, Size.Begin}) {
      std::vector<Span> Found = {{Factor, Factor + 1}};
      for (unsigned Use : Uses)
        if (unsigned At = pitchIn(subscriptsAt(Use).front(), Code[Factor]);
            At != NoIndex)
          Found.push_back({At, At + 1});
      if (Found.size() == Uses.size() + 1)
        return Found;
    }
    return {};
  }

  bool isFlat() const { return Extents.size() == 1; }

  unsigned elementBytes() const {
    Span Head{Code.statementAround(Name).Begin, Name};
    for (unsigned At : llvm::reverse(Head.indices()))
      if (unsigned Bytes = bytesOfType(Code[At]))
        return Bytes;
    return 0;
  }

private:
  std::vector<Span> subscriptsAt(unsigned Array) const {
    std::vector<Span> Found;
    for (unsigned At = Array + 1; Code[At] == "["; At = Found.back().End + 1)
      Found.push_back(Code.inside(At));
    return Found;
  }

  /// Whether an element's address is kept or passed on, where a pitch may be
  /// applied to it. A cast to a vector, for one access, is harmless.
  bool escapes(unsigned Use) const {
    if (Code[Use - 1] != "&")
      return false;
    unsigned Before = Use - (Code[Use - 2] == "(" ? 3 : 2);
    if (Code[Before - 1] != "*" || !bytesOfType(Code[Before - 2]))
      return true;
    unsigned Cast = Before - (Code[Before] == ">" ? 4 : 3);
    unsigned After = subscriptsAt(Use).back().End + 1;
    while (Code[After] == ")")
      ++After;
    return Code[Cast - 1] != "*" && Code[Cast - 2] != "*" &&
           Code.number(Code.inside(After)) != 0U;
  }

  /// The only \p Pitch that multiplies a term of \p Index, or NoIndex.
  unsigned pitchIn(Span Index, StringRef Pitch) const {
    unsigned Found = NoIndex;
    for (unsigned At : Code.outermost(Index)) {
      if (Code[At] != Pitch)
        continue;
      bool Ends =
          Code[At - 1] == "*" && (Code[At + 1] == "+" || At + 1 == Index.End);
      bool Starts =
          Code[At + 1] == "*" && (Code[At - 1] == "+" || At == Index.Begin);
      if (Found != NoIndex || (!Ends && !Starts))
        return NoIndex;
      Found = At;
    }
    return Found;
  }

  const SourceCode &Code;
  unsigned Name;
  std::vector<Span> Extents;
  std::vector<unsigned> Uses;
};

Remedy pad(const Site &At, unsigned Name) {
  const SourceCode &Code = *At.Home;
  auto Metric = [&](const char *Key) {
    auto It = At.Found.Metrics.find(Key);
    return It == At.Found.Metrics.end() ? 0 : unsigned(It->second);
  };
  Tile T(Code, Name);
  std::vector<Span> Lengths = T.rowLengths();
  unsigned Element =
      T.elementBytes() ? T.elementBytes() : Metric("element_bytes");
  if (Lengths.empty() || !Element || !Metric("pad_bytes"))
    return {};
  unsigned Extra = llvm::divideCeil(Metric("pad_bytes"), Element);

  Remedy R;
  for (Span Length : Lengths) {
    if (!Length.size() || !Code.isOneLine(Length))
      return {};
    StringRef Old = Code.textOf(Length);
    bool BindsLoosely =
        Code.find(Length, {"<<", ">>", "?", "&", "|"}) != NoIndex;
    std::optional<unsigned> Number = Code.number(Length);
    R.Edits.push_back(
        Code.replace(Old, Number         ? text("{0}", *Number + Extra)
                          : T.isFlat()   ? text("({0} + {1})", Old, Extra)
                          : BindsLoosely ? text("({0}) + {1}", Old, Extra)
                                         : text("{0} + {1}", Old, Extra)));
  }
  R.What = edit::Padding(Extra, Code[Name]);
  R.Follows = {&advice::PadRows};
  R.Shows = {reason::RowLength()};
  return R;
}

} // namespace

Remedy padTile(const Site &At) {
  if (!At.Home)
    return {};
  Remedy All;
  for (StringRef Name : At.accessedNames())
    if (unsigned Declared = findSharedArray(At, Name); Declared != NoIndex)
      if (Remedy One = pad(At, Declared))
        All = All ? All.with(One) : One;
  return All;
}

} // namespace gestell::fixes
